/** The fields whose text is wanted as it was typed. As numbers, `0755`, `1.10` and `128.000` would lose digits. */

const PROGRAM = '(defaults/)?(command|before|watch)';

const TEXT = new RegExp(
  `^(${[
    'commands/[^/]*/(run|env)/[^/]*',
    'mcpServers/[^/]*/(args|env|headers)/[^/]*',
    `${PROGRAM}/(\\d+|(run|env)/[^/]*)`,
    '(defaults/)?verify/(\\d+/)?command/\\d+',
    'models/.*/apiKey',
    '(mail|calendar|webhooks)/(.*/)?(user|password|secret)',
    '(notify/headers|web/headers/[^/]*)/[^/]*',
    '\\d+/(name|task|thread/\\d+/(task|answer))',
  ].join('|')})$`,
);

const COUNT = /^(models\/.*\/(window|maxOutput)|(defaults\/)?(limits\/steps|context\/\w+))$/;

const joined = (path: readonly PropertyKey[]): string =>
  path.map((step) => String(step).replaceAll('/', '_')).join('/');

/** A number, `true` or `false` is text there. */
export const isText = (path: readonly PropertyKey[]): boolean => TEXT.test(joined(path));

export const isKeptAsTyped = (path: readonly PropertyKey[], typed: string): boolean =>
  isText(path) || (/^\d+\.\d{3}$/.test(typed) && COUNT.test(joined(path)));
