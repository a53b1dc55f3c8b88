import { randomUUID } from 'node:crypto';
import { epochSecondsIn, type Protocol, sendEvents, sendJson, TOKENS_PER_REPLY, textOf } from './script.ts';

const ERRORS = {
  unauthorized: [401, 'invalid_api_key', 'Incorrect API key provided'],
  'no-credit': [429, 'insufficient_quota', 'You exceeded your current quota'],
  'usage-limit': [429, 'usage_limit_reached', 'The usage limit has been reached'],
  'rate-limit': [429, 'rate_limit_exceeded', 'Too many requests'],
  'server-error': [500, 'server_error', 'Internal server error'],
  'bad-request': [400, 'invalid_request_error', 'The request is malformed'],
} as const;

/** OpenAI's Responses API, as far as codex needs it. */
export const openaiResponses: Protocol = {
  read(body) {
    const promptAt = body.input.findLastIndex((item) => item.role === 'user');
    return {
      agent: 'codex',
      prompt: textOf(body.input[promptAt]?.content),
      toolOutputs: body.input
        .slice(promptAt)
        .filter((item) => item.type?.endsWith('_call_output'))
        .map((item) => textOf(item.output)),
      wantsVerdict: body.text?.format?.type === 'json_schema',
      model: body.model,
      effort: body.reasoning?.effort,
    };
  },

  answer(reply, _request, response) {
    if ('fail' in reply) {
      const { fail, seconds = 3600 } = reply;
      const [status, type, message] = ERRORS[fail];
      const reset = fail === 'usage-limit' ? { resets_at: epochSecondsIn(seconds) } : {};
      const headers = fail === 'rate-limit' ? { 'retry-after': seconds } : {};
      return sendJson(response, status, { error: { type, code: type, message, ...reset } }, headers);
    }
    const { input, cachedInput, output, total } = TOKENS_PER_REPLY;
    const id = `resp_${randomUUID()}`;
    const usage = {
      input_tokens: input + cachedInput,
      input_tokens_details: { cached_tokens: cachedInput },
      output_tokens: output,
      total_tokens: total,
    };
    sendEvents(response, [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: itemOf(reply) },
      { type: 'response.completed', response: { id, usage } },
    ]);
  },
};

function itemOf(reply) {
  const call_id = `call_${randomUUID()}`;
  if ('run' in reply) {
    // Without a long yield, codex would answer "still running" for a command that is merely slow.
    const call = { cmd: reply.run, yield_time_ms: 120_000, login: false };
    return { type: 'function_call', call_id, name: 'exec_command', arguments: JSON.stringify(call) };
  }
  if ('write' in reply) {
    const added = reply.content.replace(/\n$/, '').replace(/^/gm, '+');
    const input = `*** Begin Patch\n*** Add File: ${reply.write}\n${added}\n*** End Patch`;
    return { type: 'custom_tool_call', call_id, name: 'apply_patch', input };
  }
  const text = 'verdict' in reply ? JSON.stringify(reply.verdict) : reply.say;
  return { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', content: [{ type: 'output_text', text }] };
}
