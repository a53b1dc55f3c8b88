import { sandboxedSluice, sluice } from '../contestants/sluice.mjs';
import { race, standings } from './race.mjs';
import { someTasks } from './tasks.mjs';

/** A scenario in which agents take no time, so that all that is left is the tool's own. */
export const overheadScenario = ({ fileCount, atLeast }) => ({
  title: `100 instant tasks, 4 at once, ${fileCount.toLocaleString('en')} files`,
  racesPeers: true,
  async measure({ runs, peers, scaled }) {
    const work = { fileCount: scaled(fileCount), tasks: someTasks(scaled(100, 4)), atOnce: 4 };
    return standings(await race([sluice, sandboxedSluice, ...peers], work, runs), atLeast);
  },
});
