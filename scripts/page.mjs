// Bundles the dashboard's page into the files that the hub serves: one script, one style sheet and an icon.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const PAGE = 'app/dashboard/page';
const BUILT = `dist/${PAGE}`;

await build({
  input: `${PAGE}/main.tsx`,
  platform: 'browser',
  tsconfig: `${PAGE}/tsconfig.json`,
  transform: { target: 'es2022' },
  // An import that a browser cannot have, such as `node:fs`, is otherwise only a warning.
  onLog: (level, log, handle) => handle(log.code === 'UNRESOLVED_IMPORT' ? 'error' : level, log),
  output: {
    file: `${BUILT}/page.js`,
    minify: true,
    postBanner: `/*! This holds Preact.\n\n${readFileSync('node_modules/preact/LICENSE', 'utf8')}*/`,
  },
});

const sheets = readdirSync(`${PAGE}/style`).toSorted();
writeFileSync(
  `${BUILT}/page.css`,
  sheets.map((name) => readFileSync(`${PAGE}/style/${name}`, 'utf8')).join('\n'),
);
copyFileSync(`${PAGE}/icon.svg`, `${BUILT}/icon.svg`);
