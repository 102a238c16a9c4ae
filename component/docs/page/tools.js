// Lists the tools of the server's catalog, as an assistant is told of them.

import { byId, element, withCode } from "./dom.js";

/** @param {import("./server.js").Tool} tool */
function showTool({ name, description = "", inputSchema: { properties = {}, required = [] } }) {
  const terms = Object.entries(properties).flatMap(([key, argument]) => {
    const fallback = argument.default !== undefined && `default ${JSON.stringify(argument.default)}`;
    const facts = [argument.type, required.includes(key) && "required", fallback].filter(Boolean).join(", ");
    const term = element("dt", [element("code", [key]), " ", element("span", [facts], "muted")]);
    return [term, element("dd", withCode(argument.description ?? ""))];
  });
  return element("li", [element("h3", [name]), element("p", withCode(description)), element("dl", terms)], "item");
}

/** @param {import("./server.js").Catalog} catalog */
export function showTools({ tools, seal }) {
  const signed = seal ? " Its catalog carries a signature." : "";
  byId("summary").textContent = `An assistant that is connected to this server can call these.${signed}`;
  byId("tool-list").replaceChildren(...tools.map(showTool));
}
