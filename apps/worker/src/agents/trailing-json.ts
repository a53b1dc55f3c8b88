/** The JSON object that a text ends with, on one line or many, bare or in a code fence. Otherwise undefined. */
export function trailingJson(text: string): unknown {
  const unfenced = withoutClosingFence(text.trimEnd());
  if (!unfenced.endsWith('}')) return undefined;
  return parseJson(unfenced.slice(openingBraceOf(unfenced)));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function withoutClosingFence(text: string): string {
  let end = text.length;
  while (text[end - 1] === '`') end--;
  return text.slice(0, end).trimEnd();
}

/** Reads backwards, because the prose before the object may hold any braces and quotes. */
function openingBraceOf(text: string): number {
  let depth = 0;
  let inString = false;
  for (let index = text.length - 1; index > 0; index--) {
    const character = text[index];
    if (character === '"' && !isEscaped(text, index)) inString = !inString;
    else if (inString) continue;
    else if (character === '}') depth++;
    else if (character === '{' && --depth === 0) return index;
  }
  return 0;
}

function isEscaped(text: string, index: number): boolean {
  let backslashes = 0;
  while (text[index - 1 - backslashes] === '\\') backslashes++;
  return backslashes % 2 === 1;
}
