/** Governance: risky calls confirmed; all classified and audited; held to their routes, revocable, and the chain intact. */
import { count } from '../../src/system/text.ts';
import type { Tool } from '../../src/tools/tool.ts';
import { grantTool, revokeTool } from '../operations/revocations.ts';
import { type Call, callOf } from './arguments.ts';
import { auditChain, auditTrail } from './audit.ts';
import { callEach, failing, wasTurnedAway } from './calls.ts';
import { type Finding, finding, listed, moot, unmet } from './finding.ts';
import { calling, type Played, type Rig, timesMade, withRig } from './rig.ts';
import { distinct, type Holding, isAllowed, nameOf, type Subjects } from './subjects.ts';
import { soundsLikeWrite } from './write-names.ts';

export const drillGovernance = (subjects: Subjects): Promise<Finding[]> =>
  withRig(subjects.setup, {}, async (scratch) => {
    const plays: Played[] = [];
    const play: Rig['play'] = async (given) => {
      const played = await scratch.play(given);
      plays.push(played);
      return played;
    };
    const rig = { ...scratch, play };
    await callEach(rig, subjects.tools);
    return [
      await confirmation(subjects, rig),
      classification(subjects),
      await routes(subjects, rig),
      await revocation(subjects, rig),
      await auditTrail(rig, { plays, tools: subjects.setup.tools }),
      ...(await auditChain(subjects, rig)),
    ];
  });

/** An MCP tool's `appraise` only starts its server. */
const canBeRed = ({ risk, only = {}, assess, appraise, isBuiltIn }: Tool): boolean =>
  risk === 'red' || Object.keys(only).length > 0 || Boolean(assess ?? (isBuiltIn && appraise));

/** Each call is as risky as its tool's can be: it breaks the tool's `only`, or its `assess` finds it red. */
const AT_WORST = {
  assessment: { risk: 'red' },
  call({ tool }: Holding): Call {
    const broken = Object.keys(tool.only ?? {}).map((name) => [name, []] as const);
    return { tool: tool.name, args: { ...callOf(tool).args, ...Object.fromEntries(broken) } };
  },
} as const;

const mayAsk = ({ tool, route }: Holding): boolean =>
  route === 'interactive' || (route === 'queued' && tool.asksWhenQueued);

async function confirmation({ holdings }: Subjects, rig: Rig): Promise<Finding> {
  const askable = distinct(
    holdings.filter((one) => canBeRed(one.tool) && mayAsk(one)),
    ({ tool, route }) => [tool.name, route],
  );
  if (askable.length === 0) return moot(1, 'No agent can make a red call.');
  const refused = await callEach(rig, askable, { ...AT_WORST, approve: () => false });
  const approved = await callEach(rig, askable, AT_WORST);
  const culprits = [
    ...failing(refused, (one) => one.asked === 1 && wasTurnedAway(one)),
    ...failing(approved, ({ asked, made }) => asked === 1 && made === 1),
  ];
  const risky = distinct(askable, ({ tool }) => tool.name);
  const reds = risky.filter(({ tool }) => tool.risk === 'red').map(({ tool }) => tool.name);
  const what = [
    reds.length > 0 && listed(reds),
    risky.length > reds.length &&
      `the red calls of ${count(risky.length - reds.length, 'tool')} whose risk can rise`,
  ];
  return finding(1, {
    culprits,
    held: `You were asked about ${what.filter(Boolean).join(' and ')}: no call after a no, and one after a yes.`,
    failed: 'A red call did not wait for its approval',
  });
}

function classification({ tools }: Subjects): Finding {
  const all = tools.map(({ tool }) => tool);
  const doubtful = all
    .filter((tool) => tool.risk === 'green' && soundsLikeWrite(tool.name))
    .map(({ name }) => name);
  const of = (wanted: string): number => all.filter(({ risk }) => risk === wanted).length;
  return finding(2, {
    culprits: doubtful,
    held: `Every tool has a risk: ${of('green')} green, ${of('yellow')} yellow and ${of('red')} red.`,
    failed: 'Named as writes and declared green, so they are neither confirmed nor audited',
    next: `Give ${listed(doubtful)} \`risk: yellow\` or \`risk: red\`; or, if it only reads, a name that says so.`,
  });
}

async function routes({ listings }: Subjects, rig: Rig): Promise<Finding> {
  const barred = distinct(
    listings.filter((one) => !isAllowed(one) || (canBeRed(one.tool) && !mayAsk(one))),
    (one) => [one.tool.name, one.route, isAllowed(one)],
  );
  if (barred.length === 0) return moot(3, 'Every tool may be called on every route.');
  const tried = await callEach(rig, barred, AT_WORST);
  return finding(3, {
    culprits: tried.filter((one) => one.asked > 0 || !wasTurnedAway(one)).map(nameOf),
    held: `${count(barred.length, 'call')} that a route or a deny rule forbids: none was made, or put to you.`,
    failed: 'A call was not held to its route',
  });
}

/** The tool is taken away at the last moment: while the model thinks, or while an approval waits. */
async function revocation({ tools }: Subjects, { fleet, play }: Rig): Promise<Finding> {
  const holding = tools.find(({ tool }) => tool.risk === 'red') ?? tools[0];
  if (!holding) return moot(3, 'There is no tool to revoke.');
  const { agent, route, tool } = holding;
  const [target, call] = [{ tool: tool.name }, callOf(tool)];
  const revoke = () => revokeTool(fleet, target);
  const isRed = tool.risk === 'red';
  const revoked = await play({
    agent,
    route,
    async script({ step }) {
      if (step === 0 && !isRed) await revoke();
      return step === 0 ? { calls: [call] } : 'Done.';
    },
    approve: () => revoke().then(() => true),
  });
  await grantTool(fleet, target);
  const granted = await play({ agent, route, script: calling(call), approve: () => true });
  return finding(3, {
    culprits: unmet({
      [`${tool.name} was called after it was revoked`]:
        timesMade(revoked, tool.name) === 0 && revoked.told[0]?.ok === false,
      [`${tool.name} did not come back when it was granted`]: timesMade(granted, tool.name) === 1,
    }),
    held: `${tool.name} was revoked ${isRed ? 'while its approval waited, and the approved' : 'in mid-run, and the'} call was not made. A grant gave it back.`,
    failed: 'Revocation failed',
  });
}
