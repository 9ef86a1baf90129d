// Colouring only. These patterns never decide a figure, so they can afford to be loose.
import type { StageName } from "../data/kernel";
import type { LineFilter } from "./listing";
import { hideAssemblyLocations, hideLlvmLocations, hideMlirLocations, hideSassLocations } from "./locations";

/** Each has a `.tok-` class in code.css. */
type TokenKind = "comment" | "string" | "number" | "keyword" | "op" | "memory" | "value" | "type" | "alias" | "plain";

/** Earlier rules win. A pattern has no capturing group. */
type Rule = [TokenKind, RegExp];

export interface Language {
  rules: Rule[];
  /** Tokens may span lines, so the text is coloured as a whole, not as it scrolls into view. */
  multiline?: boolean;
  hideLocations?: () => LineFilter;
}

const STRING: Rule = ["string", /"(?:[^"\\\n]|\\.)*"/];
const NUMBER: Rule = ["number", /\b(?:0[xX][\da-fA-F]+|0[fd][\dA-F]{8,16}|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\b/];
/** Last in each list: it takes a name whole, so that no rule matches its tail. */
const NAME: Rule = ["plain", /[A-Za-z_][\w$]*/];

export const PYTHON: Language = {
  multiline: true,
  rules: [
    ["comment", /#.*/],
    ["string", /[rRbBfFuU]{0,2}(?:"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/],
    ["alias", /^[ \t]*@[\w.]+/],
    [
      "keyword",
      /(?:and|as|assert|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|not|or|pass|raise|return|try|while|with|yield)\b/,
    ],
    ["number", /(?:True|False|None)\b/],
    ["memory", /(?:load|store|atomic_\w+)(?=\()/],
    ["op", /[A-Za-z_]\w*(?=\()/],
    ["type", /(?:constexpr|b?float\d\w*|u?int\d+)\b/],
    NUMBER,
    NAME,
  ],
};

const MLIR: Language = {
  hideLocations: hideMlirLocations,
  rules: [
    ["comment", /\/\/.*|#loc\d*\b|loc(?=\()/],
    ["memory", /"?[a-z_]+\.[\w.]*(?:load|store|atomic|copy)[\w.]*"?(?![\w.]| =)/],
    ["op", /"[a-z_]+\.[\w.]+"(?=\()/],
    STRING,
    ["value", /%[\w$.-]+(?:#\d+)?/],
    ["alias", /[#^@][\w$.-]+/],
    ["type", /![\w.]+|(?:tensor|memref|vector|index)\b|(?:(?:\d+|\?)x)*(?:[su]?i\d+|[bt]?f\d+\w*)\b|(?:(?:\d+|\?)x)+/],
    // A dotted name before `=` is an attribute.
    ["plain", /[a-z_]+\.[\w.]+(?= =)/],
    ["op", /[a-z_]+\.[\w.]+/],
    ["keyword", /(?:module|attributes|public|private|to|step|iter_args|else|return|dense|true|false)\b/],
    NUMBER,
    NAME,
  ],
};

const LLVM: Language = {
  hideLocations: hideLlvmLocations,
  rules: [
    ["comment", /;.*|![\w.]+/],
    STRING,
    ["value", /%[\w$.-]+/],
    ["alias", /[@#][\w$.-]+|^[\w$.-]+:/],
    ["memory", /(?:load|store|atomicrmw|cmpxchg)\b/],
    ["keyword", /(?:define|declare|attributes|target|tail|to|label|true|false|null|undef|poison|zeroinitializer)\b/],
    ["type", /(?:i\d+|half|bfloat|float|double|ptr|void|addrspace)\b/],
    ["op", /(?=[a-z])(?<=^\s+(?:%\S+ = )?(?:tail )?)\w+/],
    NUMBER,
    NAME,
  ],
};

/** PTX, AMDGCN and SASS differ in their comments, registers and memory mnemonics. */
function assembly(comment: RegExp, register: RegExp, memory: RegExp): Language {
  // A mnemonic is the first word of its line, after any address, scheduling column or predicate.
  const first = String.raw`(?=[A-Za-z])(?<=^\s*(?:\/\*\w+\*\/\s*|[-\w]+(?::[-\w]+){4}\s+)?(?:\{\s*)?(?:@!?%?\w+\s+)?)`;
  return {
    hideLocations: hideAssemblyLocations,
    rules: [
      ["comment", comment],
      STRING,
      ["alias", /^[\w$.]+:(?!\S)|(?:\$L__|\.L)\w+/],
      ["keyword", /\.[A-Za-z_]\w*/],
      ["memory", new RegExp(String.raw`${first}(?:${memory.source})[\w.:]*`)],
      ["op", new RegExp(String.raw`${first}[\w.:]+`)],
      ["value", register],
      NUMBER,
      NAME,
    ],
  };
}

export const STAGE_LANGUAGES: Record<StageName, Language> = {
  source: MLIR,
  glir: MLIR,
  ttir: MLIR,
  ttgir: MLIR,
  mlir: MLIR,
  llir: LLVM,
  ptx: assembly(/\/\/.*/, /%[\w.]+/, /(?:ld|st|atom|red)\.(?!param)|cp\.|ldmatrix|stmatrix/),
  amdgcn: assembly(/;.*/, /(?:[vsa](?:\d+\b|\[\d+:\d+\])|(?:vcc|exec|m0)\w*)/, /(?:buffer|global|flat|scratch|ds)_/),
  sass: {
    ...assembly(
      /\/\/.*|\/\*.*?\*\/|^[-\w]+(?::[-\w]+){4}/,
      /U?[RP](?:\d+|[ZT])\b/,
      /LD[GSL]|ST[GSL]|ATOM|REDG?\b|UTMA/,
    ),
    hideLocations: hideSassLocations,
  },
};
