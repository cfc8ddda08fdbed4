// The official A2A client sends a task, answers its question, and follows it to its end. It prints each event as a line of JSON, and then the task.
// Arguments: the binding, the card's address, and perhaps another node's, for when the stream is cut. The token is in DOCKET_TOKEN.
import { randomUUID } from "node:crypto";
import { SendMessageRequest, StreamResponse, Task, TaskState } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";

const [binding, card, spare] = process.argv.slice(2);

/** @type {typeof fetch} */
function fetchImpl(address, init) {
  const headers = new Headers(init?.headers);
  headers.set("Authorization", `Bearer ${process.env.DOCKET_TOKEN}`);
  return fetch(address, { ...init, headers });
}

const Transport = binding === "JSONRPC" ? JsonRpcTransportFactory : RestTransportFactory;
const factory = new ClientFactory({ transports: [new Transport({ fetchImpl })], cardResolver: new DefaultAgentCardResolver({ fetchImpl }) });
let client = await factory.createFromUrl(card, "");
let id = "";

/** @param {string} text */
function say(text) {
  return client.sendMessageStream(SendMessageRequest.fromJSON({ message: { messageId: randomUUID(), taskId: id, role: "ROLE_USER", parts: [{ text }] } }));
}

/**
 * Prints events until the task needs input or is completed, or the stream is cut, and returns the last state.
 * @param {AsyncIterable<StreamResponse>} events
 */
async function follow(events) {
  let state;
  try {
    for await (const event of events) {
      console.log(JSON.stringify(StreamResponse.toJSON(event)));
      const { payload } = event;
      if (payload?.$case === "task") id = payload.value.id;
      if (payload?.$case === "task" || payload?.$case === "statusUpdate") state = payload.value.status?.state;
      if (state === TaskState.TASK_STATE_INPUT_REQUIRED) break;
    }
  } catch (error) {
    if (!spare) throw error;
  }
  return state;
}

let state = await follow(say("Name the release"));
if (spare) {
  client = await factory.createFromUrl(spare, "");
  state = await follow(client.resubscribeTask({ id, tenant: "" }));
}
if (state !== TaskState.TASK_STATE_INPUT_REQUIRED) throw new Error(`the stream ended in state ${state}`);
await follow(say("Juniper"));
console.log(JSON.stringify({ task: Task.toJSON(await client.getTask({ id, tenant: "" })) }));
