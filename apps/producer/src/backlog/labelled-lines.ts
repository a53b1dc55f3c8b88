/** "Label: value", perhaps as a bullet, perhaps in bold. */
const LABELLED = /^(\s*)((?:[-*+]|\d+[.)])\s+)?(\*\*|__|[*_]|)([A-Za-z][A-Za-z _-]{0,30}?)(?:\3 ?[:：]|[:：]\3)(.*)$/;
const BULLET = /^(\s*)(?:[-*+]|\d+[.)])\s+(.*)$/;

export const isLabelledLine = (line: string): boolean => LABELLED.test(line);

/** What follows a label outside code fences: the rest of its line, or else each bullet below it. */
export function labelledValues(text: string, label: RegExp): string[] {
  if (!label.test(text)) return [];
  const lines = text.replace(/^[ \t]*(`{3,}|~{3,})[^`\n]*\n[^]*?(?:^[ \t]*\1|(?![^]))/gm, '').split('\n');
  const values: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const [, indent = '', bullet, , name = '', rest = ''] = LABELLED.exec(lines[index] ?? '') ?? [];
    if (!name || label.exec(name)?.[0] !== name) continue;
    let value = rest.trim();
    for (let line = value; line.endsWith(',') && index + 1 < lines.length; value += ` ${line}`) {
      line = lines[++index]?.trim() ?? '';
    }
    if (value) {
      values.push(value);
      continue;
    }
    if (!lines[index + 1]?.trim()) index++;
    for (; ; index++) {
      const [, itemIndent = '', item] = BULLET.exec(lines[index + 1] ?? '') ?? [];
      if (item === undefined || /^\[.\] /.test(item) || itemIndent.length < indent.length + (bullet ? 1 : 0)) break;
      values.push(item);
    }
  }
  return values;
}

/** The ids on a text's `Depends on:` lines. Only words of the backlog's own id shape count. */
export const statedDependencies = (text: string, idShape: RegExp): string[] =>
  labelledValues(text, /depends[ _-]?on|dependencies|blocked[ _-]?by/i)
    .filter((value) => !/^\W*none\b/i.test(value))
    .flatMap((value) => value.replace(/\([^()]*\)/g, '').match(new RegExp(idShape, 'gi')) ?? []);
