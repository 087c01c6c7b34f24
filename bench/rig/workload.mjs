// The one job that every contender does: read a report through a tool, page by page. The pages are generated.
export const INSTRUCTIONS = 'You read reports, one page at a time and in order, and then say what they hold.';

export const TOOL = {
  name: 'read_page',
  description: 'Reads one page of a report. Does NOT change it.',
  input: {
    type: 'object',
    properties: { report: { type: 'string' }, page: { type: 'integer' }, bytes: { type: 'integer' } },
    required: ['report', 'page', 'bytes'],
    additionalProperties: false,
  },
};

export const STANDARD = { runs: 58, pages: 20, bytes: 2048 };

/** `fault` names something that the model server is to do wrong in this run. */
export const taskOf = ({ report, pages, bytes, fault }) =>
  `Read ${pages} pages of ${bytes} bytes from report ${report}.${fault ? ` Fault: ${fault}.` : ''}`;

export function parseTask(text) {
  const [, pages, bytes, report, fault] =
    /Read (\d+) pages of (\d+) bytes from report ([\w-]+)\.(?: Fault: (\w+))?/.exec(text) ?? [];
  return report && { report, pages: Number(pages), bytes: Number(bytes), fault };
}

export const answerOf = ({ report, pages }) => `Report ${report} has ${pages} pages, and all is in order.`;

const WORDS =
  `the of and to in that is for with on as by at from was are this be it or has had not but were which their
  backup server kitchen invoice meeting garden weather parcel router battery library station window harbour
  rose fell arrived failed opened closed moved stayed grew changed 3 12 47 250 2027 "quoted" north south late early`.split(
    /\s+/,
  );

const PROSE = (() => {
  let state = 1;
  const next = () => (state = (state * 48_271) % 2_147_483_647);
  const sentence = () => Array.from({ length: 6 + (next() % 12) }, () => WORDS[next() % WORDS.length]);
  return Buffer.from(
    Array.from({ length: 2000 }, () => `${sentence().join(' ')}.${next() % 4 ? ' ' : '\n'}`).join(''),
  );
})();

/** A new string each time, as a result that was read from somewhere would be. */
export function readPage({ report, page, bytes }) {
  const text = Buffer.allocUnsafe(bytes);
  const start = text.write(`Report ${report}, page ${page}\n`);
  PROSE.copy(text, start, (page * 7919 + text[start - 10] * 131) % (PROSE.length - bytes));
  return text.toString();
}
