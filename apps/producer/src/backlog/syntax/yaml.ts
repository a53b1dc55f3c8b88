import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  loadAll,
  mergeTag,
  nullCoreTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { MAX_DEPTH } from '../limits.ts';
import type { SourceText } from '../source-text.ts';
import type { DataFile } from './data.ts';
import { yamlPlaces } from './yaml-places.ts';

/** Scalars stay text, so that the ids 1.10 and 007 keep their spelling. */
const schema = FAILSAFE_SCHEMA.withTags(nullCoreTag, mergeTag);

/** `source` is the file's text or its start, such as front matter. */
export function parseYaml(file: SourceText, source = file.text): DataFile {
  try {
    const events = parseEvents(source, { maxDepth: MAX_DEPTH });
    refuseExpansion(file, events);
    const [value, ...more] = constructFromEvents(events, { source, schema, maxTotalMergeKeys: -1 });
    if (more.some((document) => document !== null)) {
      const separator = [...source.matchAll(/^---/gm)].at(-1)?.index ?? 0;
      throw file.errorAt(separator, 'a backlog is one YAML document. Remove this "---" and join the lists.');
    }
    return { file, value, placesAt: (path) => yamlPlaces(file, events, path) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const hint = /(?:^ *|[:-])\u00a0/m.test(source) ? ' Replace its no-break spaces with plain ones.' : '';
    throw file.errorAt(error.mark?.position ?? 0, `this is not valid YAML: ${error.reason}.${hint}`);
  }
}

/**
 * The values of many small documents that each start with "---". One pass is several times faster than one each.
 * undefined if any of them has an alias or a mistake, which is for `parseYaml` to deal with.
 */
export function parseYamlDocuments(documents: string[]): unknown[] | undefined {
  try {
    const values = loadAll(documents.join(''), { schema, maxDepth: MAX_DEPTH, maxAliases: 0 });
    return values.length === documents.length ? values : undefined;
  } catch {
    return undefined;
  }
}

/** Adds up what the aliases stand for, without building it. */
function refuseExpansion(file: SourceText, events: Event[]): void {
  if (!events.some((event) => event.type === EVENT_ID.ALIAS)) return;
  const limit = 20 * file.text.length + 2 ** 20;
  const sizes = new Map<string, number>();
  const open: { anchor: string; sizeBefore: number }[] = [];
  let size = 0;
  for (const event of events) {
    const anchor = 'anchorStart' in event ? file.text.slice(event.anchorStart, event.anchorEnd) : '';
    if (event.type === EVENT_ID.ALIAS) {
      size += sizes.get(anchor) ?? 0;
      if (size > limit) {
        throw file.errorAt(event.anchorStart, 'aliases expand this file to over 20 times its size. Use fewer of them.');
      }
    } else if (event.type === EVENT_ID.SCALAR) {
      sizes.set(anchor, event.valueEnd - event.valueStart + 1);
      size += event.valueEnd - event.valueStart + 1;
    } else if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      if (closed) sizes.set(closed.anchor, size - closed.sizeBefore);
    } else {
      // An alias inside its own anchor never ends.
      sizes.set(anchor, Number.POSITIVE_INFINITY);
      open.push({ anchor, sizeBefore: size++ });
    }
  }
}
