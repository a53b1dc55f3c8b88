// A command agent that asks the scripted model what to do, so that it can take the same tests as codex and claude.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const content = [{ type: 'text', text: await text(process.stdin) }];
const request = { model: process.env.SLUICE_MODEL, output_config: { effort: process.env.SLUICE_EFFORT } };

for (;;) {
  const body = JSON.stringify({ ...request, messages: [{ role: 'user', content }] });
  const response = await fetch(`${process.env.ANTHROPIC_BASE_URL}/v1/messages`, { method: 'POST', body });
  if (response.status === 429) {
    const wait = response.headers.get('anthropic-ratelimit-unified-reset') - Date.now() / 1000;
    console.log(JSON.stringify({ retry_after_seconds: wait }));
    process.exit(75);
  }
  if (!response.ok) throw new Error(await response.text());

  const [, start, { delta }] = (await response.text()).match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line));
  const tool = start.content_block.name;
  if (tool === undefined || tool === 'StructuredOutput') {
    console.log(delta.text ?? delta.partial_json);
    break;
  }
  const input = JSON.parse(delta.partial_json);
  if (tool === 'Write') writeFileSync(input.file_path, input.content);
  const output = tool === 'Bash' ? spawnSync(input.command, { shell: true }).output.join('') : '';
  console.error(output);
  content.push({ type: 'tool_result', content: output });
}
