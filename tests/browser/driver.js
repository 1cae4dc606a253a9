// Lends one Chromium to pytest. Each line of standard input is a request, and gets one line back.
//
//   {open: options}                   a page in a context of its own; answers with its number
//   {page, calls: [[name, ...args]]}  page.name(...args), then the next call on what that gave
//   {page, close: true}               answers with all that the page asked for and complained of
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic", "--disable-sync"],
});
const pages = [];

async function open(options) {
  const page = await (await browser.newContext(options)).newPage();
  const seen = { requests: [], errors: [] };
  page.setDefaultTimeout(60_000);
  page.on("request", (request) => seen.requests.push(request.url()));
  page.on("pageerror", (error) => seen.errors.push(String(error)));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) seen.errors.push(message.text());
  });
  return pages.push({ page, seen }) - 1;
}

async function answer(request) {
  if (request.open) return open(request.open);
  const { page, seen } = pages[request.page];
  if (request.close) {
    await page.context().close();
    return seen;
  }
  let value = page;
  for (const [name, ...args] of request.calls)
    value = typeof value[name] === "function" ? await value[name](...args) : value[name];
  return value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).then(
    (value) => ({ value }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(reply));
}
await browser.close();
