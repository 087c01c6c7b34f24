// The folders of src/, lowest first. Each may import only those before it.
const harness = [
  'system',
  'config',
  'store',
  'telemetry',
  'journal',
  'tools',
  'security',
  'models',
  'validators',
  'ranking',
  'memory',
  'context',
  'governance',
  'executor',
  'connectors',
];

const PAGE = '^app/dashboard/page/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    { ...forbid('no-folder-cycles', {}, { circular: true }), scope: 'folder' },
    forbid('resolvable', {}, { couldNotResolve: true }),
    forbid('no-dev-dependencies', { pathNot: PAGE }, { dependencyTypes: ['npm-dev', 'npm-no-pkg'] }),
    // The build puts Preact into the page's bundle, so it need not be installed.
    forbid(
      'page-has-one-library',
      { path: PAGE },
      { pathNot: '^(app|supervisors|src|node_modules/preact)/' },
    ),
    forbid('page-stays-in-the-browser', { pathNot: PAGE }, { path: PAGE }),
    forbid('supervisors-point-down', { path: '^supervisors/' }, { path: '^(app|queues)/' }),
    forbid('queues-point-down', { path: '^queues/' }, { path: '^(app|supervisors|actors)/' }),
    forbid('actors-point-down', { path: '^actors/' }, { path: '^(app|supervisors|queues)/' }),
    forbid('src-points-down', { path: '^src/' }, { path: '^(app|supervisors|queues|actors)/' }),
    forbid('bullmq-stays-in-queues', { pathNot: '^queues/' }, { path: 'node_modules/bullmq/' }),
    forbid('src-folders-are-listed', {}, { path: '^src/', pathNot: `^src/(${harness.join('|')})/` }),
    ...harness.map((folder, index) =>
      forbid(
        `${folder}-imports-earlier-folders`,
        { path: `^src/${folder}/` },
        { path: '^src/', pathNot: `^src/(${harness.slice(0, index + 1).join('|')})/` },
      ),
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
