/** Shows the outcome of a verification. Text from a file only ever becomes text nodes. */
/** @import { Line } from "./check.js" */
/** @import { Outcome } from "./verify.js" */
import { readTrust } from "./trust.js";

const ORDER = ["fault", "finding", "checked", "unchecked"];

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

/** @param {Line[]} lines */
function stepList(lines) {
  const sorted = lines.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  const step = (/** @type {Line} */ { verdict, code, message }) =>
    element("li", verdict, element("b", "", code), " ", message);
  return element("ul", "steps", ...sorted.map(step));
}

/**
 * Each step, and then what was not checked.
 * @param {Outcome} outcome @param {{ open: boolean }} disclosure of the latter
 */
export function stepLists({ result, lines }, disclosure) {
  if (result !== "holds") return [stepList(lines)];
  const unchecked = lines.filter(({ verdict }) => verdict === "unchecked");
  const more = element("details", "", element("summary", "", "Not checked"), stepList(unchecked));
  const steps = stepList(lines.filter(({ verdict }) => verdict !== "unchecked"));
  return [steps, Object.assign(more, disclosure)];
}

/**
 * The key or policy in a field. A key that a paper's line breaks have split is first joined, in
 * the field itself; its check digits tell whether that is what it was.
 * @param {HTMLTextAreaElement} field
 */
export async function trustIn(field) {
  const typed = field.value;
  const joined = typed.replace(/\s/g, "");
  const isSplitKey = joined !== typed.trim() && (await readTrust(joined).catch(() => null));
  if (isSplitKey && field.value === typed) field.value = joined;
  return isSplitKey ? joined : typed.trim();
}

/** @param {Outcome} outcome @param {string} holds the heading if all is well */
export function verdictHeading({ result, facts }, holds) {
  const isWithdrawn = facts.state === "retracted" || facts.state === "superseded";
  const headings = { holds, fails: "Failed: do not rely on this", undecided: "Not checked" };
  const text = isWithdrawn ? `Logged, but ${facts.state}` : headings[result];
  const heading = element("p", `verdict ${isWithdrawn ? "finding" : result}`, text);
  heading.dataset.result = result;
  return heading;
}

/**
 * Gives a function that fills `target` with what `make` gives. While that is under way nothing is
 * shown, so a verdict never stands beside inputs that it is not about.
 * @param {HTMLElement} target @param {() => Promise<Node[]>} make
 */
export function refresher(target, make) {
  let latest = 0;
  return async () => {
    const own = ++latest;
    target.replaceChildren();
    const nodes = await make();
    if (own === latest) target.replaceChildren(...nodes);
  };
}
