import type { Draft } from '../format.ts';
import { statedDependencies } from '../labelled-lines.ts';
import { DONE, OPEN } from '../status.ts';
import { type Box, boxAt, identityOfText, statusOfBox, tick } from '../syntax/box.ts';
import {
  LABEL_LEVEL,
  type Lines,
  lineageOf,
  type Outline,
  plainHeading,
  type Section,
  sectionsWithin,
  textOf,
} from '../syntax/outline.ts';
import { holdsTasks, isCriteria, isUnderCriteria } from './checklist-headings.ts';

/** A heading that is one task. It is done when its own box is ticked, or else all of its criteria. */
export interface Story extends Lines {
  own: Section;
  section: Section;
  heading: string;
  boxes: Box[];
}

const WITH_ID = /^\[?([A-Z]{1,10}-?\d+(?:[.-]\d+)*[a-z]?)\b\]?[\s:.\p{Pd}]+(\S.*)$/su;
const USER_STORY = /^\[?US-?\d/;
const NUMBERED = /^(?:(?:user )?story|task|feature|requirement|ticket|issue)\s*#?\d/i;

export function findStories(outline: Outline, warn: (message: string) => void): Story[] {
  const hasPlainTasks = outline.sections.some((section) => section.boxes.length > 0 && holdsTasks(section));
  const stories: Story[] = [];
  for (const own of outline.sections) {
    const { parent: section, start, end } = own;
    if (!section || own.level >= LABEL_LEVEL || start < (stories.at(-1)?.end ?? 0) || !holdsTasks(own)) continue;
    const box = boxAt(outline.lines, start, end, section);
    const heading = box?.text.replace(/\s+#+$/, '') ?? plainHeading(own.heading);
    const within = sectionsWithin(own);
    const isNamed = WITH_ID.test(heading) || NUMBERED.test(heading) || (!hasPlainTasks && own.level > 1);
    const isStory = USER_STORY.test(heading) || (isNamed && hasOnlyCriteria(own, within));
    if (box) {
      // A box in a heading over boxes that are tasks only sums them up.
      if (isStory || !within.some((inner) => holdsTasks(inner) && (inner.boxes.length > 0 || hasBox(inner, own)))) {
        stories.push({ own, section, start, end, heading, boxes: [box] });
      }
    } else if (isStory) {
      const boxes = within.flatMap((inner) => inner.boxes.flatMap((outer) => [outer, ...outer.nested]));
      if (boxes.length > 0) stories.push({ own, section, start, end, heading, boxes });
      else warn(`${outline.file.locate(start)}: this story has no "- [ ]" box to tick, so it is not a task.`);
    }
  }
  return stories;
}

const hasBox = (inner: Section, own: Section) => inner !== own && /^\[.\]/.test(inner.heading);

/** Its criteria are its own, not those of a heading below it. */
function hasOnlyCriteria(own: Section, within: Section[]): boolean {
  const withBoxes = within.filter((inner) => inner.boxes.length > 0);
  const ownerOf = (inner: Section) =>
    lineageOf(lineageOf(inner).findLast(isCriteria) ?? inner).find(
      (outer) => outer.level < LABEL_LEVEL && !isCriteria(outer),
    );
  return withBoxes.length > 0 && withBoxes.every((inner) => isUnderCriteria(inner) && ownerOf(inner) === own);
}

export function readStory(outline: Outline, { heading, boxes, start, end }: Story): Draft {
  const [, id, title = heading] = WITH_ID.exec(heading) ?? [];
  const body = textOf(outline, start + 1, end)
    .replace(/\n(?:\[\/PRD\]|-{3,})$/, '')
    .trimEnd();
  const unticked = boxes.filter((box) => statusOfBox(box) !== DONE);
  const prefix = id?.match(/^[A-Z]+-?/)?.[0];
  return {
    id,
    title,
    body,
    identity: identityOfText(`${title}\n${body}`),
    status: unticked.length === 0 ? DONE : (unticked.map(statusOfBox).find((status) => status !== OPEN) ?? OPEN),
    dependsOn: prefix ? statedDependencies(body, new RegExp(String.raw`\b${prefix}\d+(?:\.\d+)*[a-z]?\b`)) : [],
    location: outline.file.locate(start),
    mark: () => unticked.map((box) => tick(outline, box)),
  };
}
