// The views that call a tool: which one, and with which of the address's values.

/**
 * @typedef {import("./address.js").Values} Values
 * @typedef {object} View
 * @property {string} tool
 * @property {string} subject The value without which there is nothing to ask.
 * @property {string} waiting What is said until the reply comes.
 * @property {(values: Values) => object} toArguments
 */

/** How many results are shown at first, and after each request for more. The last is the server's limit. */
const COUNTS = [5, 10, 20];
const TOKENS_PER_RESULT = 400;

/** @param {Values} values */
const countOf = (values) => COUNTS.find((count) => count === Number(values.top)) ?? COUNTS[0];

/**
 * How many results to ask for next, if there may be more than these.
 * @type {(values: Values, shown: number) => number | undefined}
 */
export const nextCount = (values, shown) => (shown < countOf(values) ? undefined : COUNTS.find((count) => count > shown));

/** @type {Record<string, View>} */
const VIEWS = {
  search: {
    tool: "search_dotnet_docs",
    subject: "query",
    waiting: "Searching…",
    toArguments(values) {
      const { query, scope, version } = values;
      const top = countOf(values);
      // The first search leaves the size to the server, since a catalog that was signed earlier lacks the argument.
      const size = top > COUNTS[0] ? { max_tokens: top * TOKENS_PER_RESULT } : {};
      return { query, scope, version, top, ...size };
    },
  },
  samples: {
    tool: "search_dotnet_samples",
    subject: "query",
    waiting: "Searching…",
    toArguments(values) {
      const { query, scope, language, version } = values;
      return { query, scope, language, version, top: countOf(values) };
    },
  },
  api: {
    tool: "lookup_dotnet_api",
    subject: "name",
    waiting: "Looking it up…",
    toArguments: (values) => ({ name: values.name, package: values.package, version: values.version }),
  },
  package: {
    tool: "fetch_dotnet_doc",
    subject: "id",
    waiting: "Reading the package…",
    toArguments: ({ id, release }) => ({ url: release ? `nuget:${id}@${release}` : `nuget:${id}` }),
  },
  compare: {
    tool: "compare_dotnet_versions",
    subject: "package",
    waiting: "Comparing…",
    toArguments: (values) => ({ package: values.package, from: values.from, to: values.to, name: values.name }),
  },
  read: {
    tool: "fetch_dotnet_doc",
    subject: "url",
    waiting: "Loading…",
    toArguments: ({ url = "", version }) => ({ url: url.split("#")[0], version }),
  },
};

/** @type {(name: string) => View | undefined} */
export const viewNamed = (name) => (Object.hasOwn(VIEWS, name) ? VIEWS[name] : undefined);
