// Colours code by its words alone. Whatever the language, the text itself is never changed.
// A comment or a string that is not closed still matches, so no text is scanned twice.

import { element } from "./dom.js";

/** @typedef {"comment" | "string" | "keyword" | "number" | "call" | "type"} Kind */

const SLASH_COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
const HASH_COMMENT = /(?<!\S)#.*/;
const DOUBLE_QUOTED = /"""[^]*?(?:"""|$)|@"(?:""|[^"])*"?|"(?:\\.|[^"\\\n])*"?/;
const QUOTED = new RegExp(`${DOUBLE_QUOTED.source}|(?<!\\w)'(?:\\\\.|[^'\\\\\\n])*'?`);
const NUMBER = /\b\d[\w.]*/;
const CALL = /\b[A-Za-z_]\w*(?=(?:<[\w\s,.?<>[\]]{0,200}>)?\()/;
const TYPE = /(?<!\.)\b[A-Z]\w*(?:\.[A-Z]\w*\b(?![(<]))*/;
const TAG = /(?<=<\/?)[A-Za-z][\w:.-]*/;

/** @param {string} list */
const anyWord = (list) => new RegExp(`(?<![\\w.-])(?:${list.trim().replace(/\s+/g, "|")})\\b`);

/** @type {(patterns: Partial<Record<Kind, RegExp>>, flags?: string) => RegExp} */
function grammar(patterns, flags = "") {
  const groups = Object.entries(patterns).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
  return new RegExp(groups.join("|"), `g${flags}`);
}

const BRACES_KEYWORD = anyWord(`
  abstract as async await base bool break byte case catch char class const continue decimal default delegate do double
  dynamic else enum event explicit export extension extern false finally fixed float for foreach function get if implicit
  import in init int interface internal is let lock long nameof namespace new nint null object operator out override params
  partial private protected public readonly record ref required return sbyte scoped sealed set short stackalloc static string
  struct switch this throw true try typeof uint ulong unsafe ushort using var virtual void volatile when where while with yield`);
const FSHARP_KEYWORD = anyWord(`
  abstract and as async do elif else end exception false finally for fun function if in inherit inline interface let match
  member module mutable namespace new null of open override private rec return static task then to true try type use val
  when while with yield`);
const BASIC_KEYWORD = anyWord(`
  And AndAlso As Async Await Boolean ByRef ByVal Case Catch Class Const Dim Do Each Else ElseIf End Enum False Finally For
  Friend Function Get Handles If Implements Imports In Inherits Integer Interface Is Loop Me Module Namespace New Next Not
  Nothing Of Or OrElse Overrides Private Property Protected Public ReadOnly Return Select Set Shared String Structure Sub
  Then Throw To True Try Using While With`);
const SQL_KEYWORD = anyWord(`
  alter and as by create delete desc drop from group having in inner insert into is join key left not null on or order
  primary select set table top update values where`);
const SCRIPT_KEYWORD = anyWord("def docker dotnet else false for foreach function git if import npm nuget return true");

const BRACES = grammar({ comment: SLASH_COMMENT, string: QUOTED, keyword: BRACES_KEYWORD, number: NUMBER, call: CALL, type: TYPE });
const MARKUP = grammar({ comment: /<!--[^]*?(?:-->|$)/, string: /(?<==)"[^"]*"?/, keyword: TAG, type: /(?<=\s)[\w:.-]+(?==)/ });
const SCRIPT = grammar({ comment: HASH_COMMENT, string: QUOTED, keyword: SCRIPT_KEYWORD, type: /(?<!\S)--?[A-Za-z][\w-]*|\$\w+/ });

const GRAMMARS = new Map([
  ...["csharp", "cpp", "java", "javascript", "typescript", "protobuf"].map((name) => /** @type {const} */ ([name, BRACES])),
  ...["xml", "xaml", "html"].map((name) => /** @type {const} */ ([name, MARKUP])),
  ...["shell", "powershell", "python", "dockerfile"].map((name) => /** @type {const} */ ([name, SCRIPT])),
  ["razor", grammar({ comment: /@\*[^]*?(?:\*@|$)|(?<!\S)\/\/.*/, string: DOUBLE_QUOTED, keyword: /@\w+/, type: TAG, call: CALL })],
  ["fsharp", grammar({ comment: /\/\/.*|\(\*(?!\))[^]*?(?:\*\)|$)/, string: DOUBLE_QUOTED, keyword: FSHARP_KEYWORD, number: NUMBER, type: TYPE })],
  ["vb", grammar({ comment: /'.*/, string: /"[^"\n]*"?/, keyword: BASIC_KEYWORD, number: NUMBER })],
  ["sql", grammar({ comment: /--.*/, string: /'[^']*'?/, keyword: SQL_KEYWORD, number: NUMBER }, "i")],
  ["json", grammar({ comment: SLASH_COMMENT, string: DOUBLE_QUOTED, keyword: anyWord("true false null"), number: NUMBER })],
  ["yaml", grammar({ comment: HASH_COMMENT, string: QUOTED, type: /(?<![\w.-])[\w.-]+(?=:\s)/ })],
]);

/**
 * Each coloured piece is a span whose class is its kind.
 * @type {(code: string, language: string) => import("./dom.js").Child[]}
 */
export function highlight(code, language) {
  const pattern = GRAMMARS.get(language);
  if (!pattern) return [code];
  const pieces = [];
  let end = 0;
  for (const match of code.matchAll(pattern)) {
    const kind = Object.entries(match.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
    pieces.push(code.slice(end, match.index), element("span", [match[0]], kind));
    end = match.index + match[0].length;
  }
  return [...pieces, code.slice(end)];
}
