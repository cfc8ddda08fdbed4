// Two copies of an official client share a token, and hold a claim_task and a wait under the same request ids.
// At a line on standard input, the first copy cancels its claim_task and lets its wait time out.
// Arguments: those of story.js, then "old" or "new", and a question's id for each copy.
import { once } from "node:events";
import { mock } from "node:test";
import * as current from "@modelcontextprotocol/client";
import * as currentStdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { authorization, command, endpoint, fail, overStdio } from "./story.js";

/** @typedef {(name: string, args: import("./story.js").Arguments, options: {signal?: AbortSignal, timeout: number}) => Promise<unknown>} Call */

const [age, firstQuestion, secondQuestion] = process.argv.slice(5);
const about = { name: "impatient-client", version: "1" };

/** @returns {Promise<Call>} */
async function connectOld() {
  const client = new Client(about);
  client.onerror = fail; // as it would be for a response to a cancelled call
  await client.connect(overStdio ? new StdioClientTransport(command) : new StreamableHTTPClientTransport(endpoint, authorization));
  return (name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
}

/** @returns {Promise<Call>} */
async function connectNew() {
  const client = new current.Client(about, { versionNegotiation: { mode: "auto" } });
  client.onerror = fail;
  await client.connect(overStdio ? new currentStdio.StdioClientTransport(command) : new current.StreamableHTTPClientTransport(endpoint, authorization));
  return (name, args, options) => client.callTool({ name, arguments: args }, options);
}

const connect = age === "old" ? connectOld : connectNew;
const [first, second] = [await connect(), await connect()];
const minute = 60_000;
const cancel = new AbortController();

// The client's own timeout runs on a clock that this script moves.
mock.timers.enable({ apis: ["setTimeout"] });
const givenUp = Promise.allSettled([
  first("claim_task", { label: "first", timeout_seconds: 240 }, { timeout: 5 * minute, signal: cancel.signal }),
  first("wait", { question: firstQuestion, timeout_seconds: 240 }, { timeout: minute }),
]);
const kept = Promise.all([
  second("claim_task", { label: "second", timeout_seconds: 240 }, { timeout: 5 * minute }),
  second("wait", { question: secondQuestion, timeout_seconds: 240 }, { timeout: 5 * minute }),
]);
await once(process.stdin, "data");
cancel.abort();
mock.timers.tick(minute);
console.log((await givenUp).map((call) => call.status).join(" "));
console.log(JSON.stringify(await kept));
process.exit(0);
