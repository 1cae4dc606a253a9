/** Shows the outcome of a verification. Text from a file only ever becomes text nodes. */
/** @import { Line } from "./check.js" */
/** @import { Outcome } from "./verify.js" */
import { OTHER_LOG, grouped } from "./bytes.js";
import { parseTrust } from "./trust.js";
import { causeOf, caveatsOf } from "./verdict.js";

const ORDER = ["fault", "finding", "caveat", "checked", "unchecked"];
const EXAMPLES = 5;

/** Characters that would act on the text around them appear as escapes. @param {string} text */
const visible = (text) =>
  text.replace(
    /[\p{Control}\p{Bidi_Control}\u2028\u2029]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/** The page's own element with this id. @template T @param {string} id @param {new () => T} type */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

/** "a, b, c, d, e and 7 more" @param {string[]} names */
export const listText = (names) =>
  names.slice(0, EXAMPLES).join(", ") +
  (names.length > EXAMPLES ? ` and ${grouped(names.length - EXAMPLES)} more` : "");

/** @param {string} summary @param {boolean} open @param {Node[]} content */
export const disclosure = (summary, open, content) =>
  Object.assign(element("details", "", element("summary", "", summary), ...content), { open });

/** @param {Line} line */
function stepOf({ verdict, code, message }) {
  const look = verdict === "caveat" ? "finding caveat" : verdict;
  return element("li", look, element("b", "", code), " ", message);
}

/** Of many lines with one code, all but the first few are folded away. @param {Line[]} lines */
function stepList(lines) {
  /** @type {Map<string, HTMLElement[]>} */
  const groups = new Map();
  for (const line of lines.toSorted(
    (a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict),
  )) {
    const key = `${line.verdict} ${line.code}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(stepOf(line));
  }
  const items = [...groups.values()].flatMap((steps) => {
    if (steps.length <= EXAMPLES) return steps;
    const rest = element("ul", "steps", ...steps.slice(EXAMPLES));
    const more = disclosure(`${grouped(steps.length - EXAMPLES)} more`, false, [rest]);
    return [...steps.slice(0, EXAMPLES), element("li", "", more)];
  });
  return element("ul", "steps", ...items);
}

/**
 * Each step, and then what was not checked.
 * @param {Outcome} outcome @param {{ open: boolean }} disclosure of the latter
 */
export function stepLists({ result, lines }, { open }) {
  if (result !== "holds") return [stepList(lines)];
  const unchecked = stepList(lines.filter(({ verdict }) => verdict === "unchecked"));
  const steps = stepList(lines.filter(({ verdict }) => verdict !== "unchecked"));
  return [steps, disclosure("Not checked", open, [unchecked])];
}

/**
 * The key or policy in a field. A key that a paper's line breaks have split is first joined, in
 * the field itself; its check digits tell whether that is what it was.
 * @param {HTMLTextAreaElement} field
 */
export async function trustIn(field) {
  const typed = field.value;
  const joined = typed.replace(/\s/g, "");
  const isSplitKey = joined !== typed.trim() && (await parseTrust(joined).catch(() => null));
  if (isSplitKey && field.value === typed) field.value = joined;
  return isSplitKey ? joined : typed.trim();
}

/** @param {Outcome} outcome @param {string} holds the heading if all is well */
export function verdictHeading(outcome, holds, caveats = caveatsOf(outcome)) {
  const { result } = outcome;
  const [first] = caveats;
  const isMismatch = outcome.cause === OTHER_LOG;
  const text = {
    holds: () => (first ? `${first.isGrave ? "Logged" : holds}, but ${first.but}` : holds),
    fails: () => `${isMismatch ? "Not verified" : "Failed"}: ${causeOf(outcome)}`,
    undecided: () => "Not checked",
  }[result]();
  const heading = element("p", `verdict ${first || isMismatch ? "finding" : result}`, text);
  heading.dataset.result = result;
  return heading;
}

/**
 * Gives a function that fills `target` with what `make` gives. While that is under way nothing is
 * shown, so a verdict never stands beside inputs that it is not about.
 * @param {HTMLElement} target @param {(isStale: () => boolean) => Promise<Node[]>} make
 */
export function refresher(target, make) {
  let latest = 0;
  return async () => {
    const own = ++latest;
    target.replaceChildren();
    target.setAttribute("aria-busy", "true");
    const nodes = await make(() => own !== latest);
    if (own !== latest) return;
    target.replaceChildren(...nodes);
    target.setAttribute("aria-busy", "false");
  };
}
