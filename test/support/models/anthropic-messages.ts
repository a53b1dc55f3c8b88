import { randomUUID } from 'node:crypto';
import { epochSecondsIn, type Protocol, sendEvents, sendJson, TOKENS_PER_REPLY, textOf } from './script.ts';

const ERRORS = {
  unauthorized: [401, 'authentication_error', 'invalid x-api-key'],
  'no-credit': [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  'usage-limit': [429, 'rate_limit_error', 'Usage limit reached'],
  'rate-limit': [429, 'rate_limit_error', 'Too many requests'],
  'server-error': [500, 'api_error', 'Internal server error'],
  'bad-request': [400, 'invalid_request_error', 'The request is malformed'],
} as const;

/** Anthropic's Messages API, as far as claude needs it. */
export const anthropicMessages: Protocol = {
  read(body) {
    const blocks = body.messages
      .filter((message) => message.role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content));
    const promptAt = blocks.findLastIndex((block) => block.type === 'text' && !isFromTheCli(block.text));
    return {
      agent: 'claude',
      prompt: blocks[promptAt]?.text ?? '',
      toolOutputs: blocks
        .slice(promptAt)
        .filter((block) => block.type === 'tool_result')
        .map((block) => textOf(block.content)),
      wantsVerdict: (body.tools ?? []).some((tool) => tool.name === 'StructuredOutput'),
      model: body.model,
      effort: body.output_config?.effort,
    };
  },

  answer(reply, { model }, response) {
    if ('fail' in reply) {
      const [status, type, message] = ERRORS[reply.fail];
      return sendJson(response, status, { type: 'error', error: { type, message } }, limitHeaders(reply));
    }
    const { input, cachedInput, output } = TOKENS_PER_REPLY;
    const usage = { input_tokens: input, cache_read_input_tokens: cachedInput, output_tokens: 1 };
    const { block, delta, stopReason } = contentOf(reply);
    sendEvents(response, [
      {
        type: 'message_start',
        message: { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: stopReason }, usage: { output_tokens: output } },
      { type: 'message_stop' },
    ]);
  },
};

const isFromTheCli = (text: string) => /^\s*(<system-reminder>|\[structured-output|\[Request interrupted)/.test(text);

function contentOf(reply) {
  if ('run' in reply) return toolUse('Bash', { command: reply.run });
  if ('write' in reply) return toolUse('Write', { file_path: reply.write, content: reply.content });
  if ('verdict' in reply) return toolUse('StructuredOutput', reply.verdict);
  return { block: { type: 'text', text: '' }, delta: { type: 'text_delta', text: reply.say }, stopReason: 'end_turn' };
}

const toolUse = (name: string, input: unknown) => ({
  block: { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} },
  delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  stopReason: 'tool_use',
});

function limitHeaders({ fail, seconds = 3600 }) {
  if (fail === 'rate-limit') return { 'retry-after': seconds };
  if (fail !== 'usage-limit') return {};
  return {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': epochSecondsIn(seconds),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
}
