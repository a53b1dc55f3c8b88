import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

/** What a CLI asks of its model, in the same shape for codex and claude. */
export interface ModelRequest {
  agent: 'codex' | 'claude';
  /** The prompt of the lane that is asking. */
  prompt: string;
  /** The outputs of the tools that this lane has called so far. Empty in its first request. */
  toolOutputs: string[];
  /** The whole request as text: instructions, earlier lanes of the conversation and all. */
  everything: string;
  /** Whether the CLI wants structured output, as it does for a review. */
  wantsVerdict: boolean;
  model: string;
  effort?: string;
  headers: IncomingHttpHeaders;
}

export type Failure = 'unauthorized' | 'no-credit' | 'usage-limit' | 'rate-limit' | 'server-error' | 'bad-request';

export type Reply =
  /** Ends the lane with this message. */
  | { say: string }
  /** Calls the CLI's shell tool. The next request has the output. */
  | { run: string }
  /** Calls the CLI's own tool for writing a new file. */
  | { write: string; content: string }
  /** Ends the lane with structured output. */
  | { verdict: unknown }
  /** `seconds` is how long a limit lasts. */
  | { fail: Failure; seconds?: number };

/** Stands in for the model. It may be async, to hold a lane open. */
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** Gives each lane these replies in turn. The last one repeats. */
export const steps =
  (...replies: Reply[]): Script =>
  ({ toolOutputs }) =>
    replies[Math.min(toolOutputs.length, replies.length - 1)];

/** What every answered request is said to have used. */
export const TOKENS_PER_REPLY = { input: 800, cachedInput: 200, output: 50, total: 1050 };

/** One provider's wire format. */
export interface Protocol {
  read(body): Omit<ModelRequest, 'everything' | 'headers'>;
  answer(reply: Reply, request: ModelRequest, response: ServerResponse): void;
}

export function sendEvents(response: ServerResponse, events: { type: string; [field: string]: unknown }[]) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export const textOf = (content: string | { text?: string }[] = ''): string =>
  typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');

export const epochSecondsIn = (seconds: number) => Math.round(Date.now() / 1000) + seconds;
