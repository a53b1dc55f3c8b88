import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { anthropicMessages } from './anthropic-messages.ts';
import { openaiResponses } from './openai-responses.ts';
import { type ModelRequest, type Protocol, type Script, sendJson } from './script.ts';

const PROTOCOLS: Record<string, Protocol> = { '/v1/messages': anthropicMessages, '/v1/responses': openaiResponses };

/** Answers codex and claude from a script. It listens on a unix socket, which reaches into a network namespace. */
export async function startModelServer(socket: string, script: Script) {
  const requests: ModelRequest[] = [];
  const server = createServer((incoming, response) => void answer(incoming, response));

  async function answer(incoming, response) {
    const protocol = PROTOCOLS[incoming.url.split('?')[0]];
    // A CLI that is killed may leave its request unfinished.
    const everything = await text(incoming).catch(() => '');
    if (!protocol || everything === '') return sendJson(response, 404, {});
    const request = { ...protocol.read(JSON.parse(everything)), everything, headers: incoming.headers };
    requests.push(request);
    protocol.answer(await script(request), request, response);
  }

  await once(server.listen(socket), 'listening');
  return {
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
