import type { Draft, Format } from '../format.ts';
import { type Box, identityOfText, statusOfBox, tick, wordsOfBox } from '../syntax/box.ts';
import { lineageOf, type Outline, type Section } from '../syntax/outline.ts';
import { proseAround, warnOfStrayBoxes } from '../syntax/prose.ts';
import { linkByTitle } from './checklist-dependencies.ts';
import { chainOf, holdsTasks, stagesOf } from './checklist-headings.ts';
import { findStories, readStory } from './checklist-stories.ts';

export const checklist: Format<Outline> = {
  name: 'markdown',
  recognises: () => true,
  read(outline, { warn }) {
    warnOfStrayBoxes(outline, warn);
    const stories = findStories(outline, warn);
    const storySections = new Set(stories.map((story) => story.own));
    const boxes = outline.sections
      .filter((section) => holdsTasks(section) && !lineageOf(section).some((outer) => storySections.has(outer)))
      .flatMap((section) => section.boxes);
    const entries = [...stories, ...boxes].sort((one, other) => one.start - other.start);
    const contextOf = proseAround(outline, entries);
    const stageOf = stagesOf(entries.map((entry) => ('own' in entry ? entry.own : entry.section)));

    const drafts = entries
      .map((entry) =>
        Object.assign('own' in entry ? readStory(outline, entry) : readBox(outline, entry), {
          context: contextOf(entry.section),
          stage: stageOf('own' in entry ? entry.own : entry.section),
          chain: chainOf(entry.section),
          place: placeOf(entry.section),
        }),
      )
      .filter((draft) => draft.title !== '');
    linkByTitle(drafts, warn);
    return drafts;
  },
};

export function readBox(outline: Outline, box: Box): Draft {
  const { title, body } = wordsOfBox(outline, box);
  return {
    title,
    body,
    identity: identityOfText(`${title}\n${body}`),
    status: statusOfBox(box),
    location: outline.file.locate(box.start),
    mark: () => [tick(outline, box)],
  };
}

const placeOf = (section: Section): string =>
  section.parent ? `${placeOf(section.parent)}/${section.heading}` : section.heading;
