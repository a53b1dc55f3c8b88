// Builds dist/. Dependencies are bundled because that halves start-up time.
import { chmodSync, existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = dirname(import.meta.dirname);

const programs = {
  sluice: 'apps/producer/src/main.ts',
  watchdog: 'apps/worker/src/process/watchdog-main.ts',
  'redis-keeper': 'libs/shared/src/redis/keeper-main.ts',
};

/** zod's translations are half of its size, and every command would parse them. */
const englishZod = {
  name: 'english-zod',
  setup(bundler) {
    const contents = "export { default as en } from './en.js';";
    bundler.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({ contents }));
  },
};

/** The board's page, which runs in a browser. */
const buildPage = () =>
  build({
    absWorkingDir: root,
    entryPoints: ['index.html', 'icon.svg', 'page.tsx', 'page.css'].map(
      (file) => `apps/producer/src/board/page/${file}`,
    ),
    outdir: 'dist/board',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    logLevel: 'warning',
  });

export async function bundle() {
  const page = await buildPage();
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: Object.fromEntries(Object.entries(programs).filter(([, file]) => existsSync(join(root, file)))),
    outdir: 'dist',
    bundle: true,
    splitting: true,
    // Names stay, for the sake of stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    write: false,
    metafile: true,
    plugins: [englishZod],
    logLevel: 'warning',
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  });
  mkdirSync(join(root, 'dist/board'), { recursive: true });
  // Chunks first and each file by rename, so that a program that starts meanwhile finds a whole build.
  const isProgram = (file) => Object.keys(programs).some((name) => file.path.endsWith(`/${name}.js`));
  for (const file of [...page.outputFiles, ...outputFiles].toSorted((a, b) => isProgram(a) - isProgram(b))) {
    const draft = `${file.path}.${process.pid}`;
    writeFileSync(draft, file.contents);
    if (isProgram(file)) chmodSync(draft, 0o755);
    renameSync(draft, file.path);
  }
  const warnings = lazyCommonJs(metafile.inputs);
  for (const warning of warnings) console.warn(warning);
  return warnings;
}

/** Once split off, a CommonJS package has only a default export: its names work from source and fail in dist/. */
const lazyCommonJs = (inputs) =>
  Object.entries(inputs)
    .filter(([file]) => !file.includes('node_modules/'))
    .flatMap(([file, { imports }]) =>
      imports
        .filter(({ kind, path }) => kind === 'dynamic-import' && inputs[path]?.format === 'cjs')
        .map(
          ({ original }) =>
            `${file}: import('${original}') has no named exports in dist/. Import it statically from a file that loads lazily.`,
        ),
    );

if (process.argv[1] === fileURLToPath(import.meta.url)) await bundle();
