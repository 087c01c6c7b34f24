import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { countRestart, restartDelayMs } from '../../supervisors/restart-rules.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';

const POLICY = {
  strategy: 'one_for_one',
  intensity: { restarts: 3, withinMs: 60_000 },
  backoff: { firstMs: 1, maxMs: 4 },
};
const specOf = (policy = {}) => ({ name: 'top', ...POLICY, ...policy, log: pino({ level: 'silent' }) });

/** Children that write `+name` and `-name` in one story, and that the test can crash or finish. */
function cast() {
  const [story, lives, unstartable] = [[], {}, new Set()];
  const child = (name, restart) => ({
    name,
    restart,
    start() {
      if (unstartable.has(name)) throw new Error(`${name} cannot start`);
      story.push(`+${name}`);
      const ended = new Promise((finish, crash) => {
        lives[name] = { finish, crash: () => crash(new Error('boom')) };
      });
      return { ended, stop: async () => void story.push(`-${name}`) };
    },
  });
  const supervise = async (policy, children) => {
    const supervisor = await Supervisor.start(specOf(policy), children);
    onTestFinished(() => supervisor.stop());
    story.length = 0;
    return supervisor;
  };
  return { lives, unstartable, child, supervise, told: () => story.join(' ') };
}

test.each([
  ['one_for_one', '-b +b'],
  ['rest_for_one', '-c -b +b +c'],
  ['one_for_all', '-c -b -a +a +b +c'],
])('%s restarts the right children, in order', async (strategy, story) => {
  const { child, supervise, lives, told } = cast();
  await supervise({ strategy }, [child('a'), child('b'), child('c')]);
  lives.b.crash();
  await expect.poll(told).toBe(story);
});

test.each([
  ['permanent', 'finish', true],
  ['permanent', 'crash', true],
  ['transient', 'finish', false],
  ['transient', 'crash', true],
  ['temporary', 'finish', false],
  ['temporary', 'crash', false],
])('after a %s child is made to %s, a restart is %s', async (restart, how, restarts) => {
  const { child, supervise, lives, told } = cast();
  const supervisor = await supervise({}, [child('a', restart), child('witness')]);
  lives.a[how]();
  lives.witness.crash();
  await expect.poll(told).toContain('+witness');
  expect([told().includes('+a'), supervisor.down()]).toEqual([restarts, []]);
});

test('a temporary child that goes down with a sibling does not come back', async () => {
  const { child, supervise, lives, told } = cast();
  await supervise({ strategy: 'one_for_all' }, [child('a'), child('once', 'temporary'), child('c')]);
  lives.a.crash();
  await expect.poll(told).toBe('-c -once -a +a +c');
});

test('a child that keeps crashing makes its supervisor give up, and the one above starts that afresh', async () => {
  const { child, supervise, lives, unstartable, told } = cast();
  const crashes = [];
  const onCrash = (name, error, inARow) => crashes.push(`${name} ${inARow}: ${error.message}`);
  const start = () => (
    unstartable.clear(), Supervisor.start({ ...specOf(), name: 'inner', onCrash }, [child('a'), child('b')])
  );
  await supervise({ onCrash }, [{ name: 'inner', start }]);

  unstartable.add('b');
  lives.b.crash();

  await expect.poll(told).toBe('-b -a +a +b');
  expect(crashes).toEqual([
    'b 1: boom',
    ...[2, 3, 4].map((inARow) => `b ${inARow}: b cannot start`),
    'inner 1: inner gave up, as b keeps crashing: b cannot start',
  ]);
});

test('children stop in reverse, whatever one of them throws, and one that awaits its restart stays down', async () => {
  const { child, supervise, lives, told } = cast();
  const stubborn = { name: 'stubborn', start: () => ({ stop: () => Promise.reject(new Error('no')) }) };
  const supervisor = await supervise({ backoff: { firstMs: 600_000, maxMs: 600_000 } }, [
    child('a'),
    stubborn,
    child('b'),
    child('c'),
  ]);
  lives.b.crash();
  await expect.poll(() => supervisor.down()).toEqual(['b']);
  await supervisor.stop();
  expect(told()).toBe('-b -c -a');
});

test('if a child cannot start the first time, those before it are stopped', async () => {
  const { child, unstartable, told } = cast();
  unstartable.add('c');
  await expect(Supervisor.start(specOf(), [child('a'), child('b'), child('c')])).rejects.toThrow(
    'c cannot start',
  );
  expect(told()).toBe('+a +b -b -a');
});

test('restarts back off up to a cap, and old ones are forgiven', () => {
  expect([1, 2, 3, 4].map((crashes) => restartDelayMs(POLICY, crashes))).toEqual([1, 2, 4, 4]);
  expect(countRestart(POLICY, [0, 1, 2], 59_999)).toBeUndefined();
  expect(countRestart(POLICY, [0, 1, 2], 60_000)).toEqual([1, 2, 60_000]);
});
