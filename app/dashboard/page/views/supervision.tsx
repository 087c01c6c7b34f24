/** The supervision tree as it stands, the breakers, and the rest of the hub's machinery. */
import { useContext } from 'preact/hooks';
import type { Branch } from '../../../../src/system/service.ts';
import { shortId } from '../../../../src/system/text.ts';
import type { Status } from '../../../operations/status.ts';
import type { Supervision } from '../../../operations/supervision.ts';
import { to } from '../address.ts';
import { sources } from '../api.ts';
import { LiveStatus, PACE, useLive } from '../live.ts';
import { Badge, Dot } from '../parts/badge.tsx';
import { Empty, Figure, Heading, Loaded, Panel, When } from '../parts/layout.tsx';
import { Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';

type Agents = Supervision['agents'];

export function SupervisionView() {
  const status = useContext(LiveStatus);
  return (
    <>
      <Heading title={say.sections.supervision} />
      <div class="columns">
        <Panel title={say.tree}>
          <Loaded live={useLive(sources.supervision, PACE.quick)}>
            {({ tree, agents }) => (
              <ul class="tree">
                <Limb branch={tree} agents={agents} />
              </ul>
            )}
          </Loaded>
        </Panel>
        <div>
          <Panel title={say.breakers}>
            <Loaded live={status}>{({ breakers }) => <Breakers breakers={breakers} />}</Loaded>
          </Panel>
          <Panel title={say.machinery}>
            <Loaded live={status}>{(value) => <Machinery status={value} />}</Loaded>
          </Panel>
        </div>
      </div>
    </>
  );
}

function Limb({ branch, agents }: { branch: Branch; agents: Agents }) {
  const { name, state, strategy, restarts, detail, children } = branch;
  return (
    <li>
      <div class="limb">
        <Dot word={state} /> <b>{name}</b> {strategy && <code>{strategy}</code>}
        {state === 'down' && <Badge word={state} />}
        {restarts > 0 && <small data-tone="warn">{say.restarts(restarts)}</small>}
        {detail && (
          <small>
            <Quoted text={detail} />
          </small>
        )}
      </div>
      {children.length > 0 && (
        <ul>
          {children.map((child) => (
            <Limb key={child.name} branch={child} agents={agents} />
          ))}
        </ul>
      )}
      {name === 'worker' && <Actors agents={agents} />}
    </li>
  );
}

/** Each agent has a line of its own whatever it is doing, so that its runs come and go without moving anything. */
function Actors({ agents }: { agents: Agents }) {
  const modes = new Map(useContext(LiveStatus).value?.agents.map(({ name, mode }) => [name, mode]));
  const link = (tone: string, state: string) => (runId: string) => (
    <a key={runId} class="badge id" data-tone={tone} href={to.run(runId)} title={state}>
      {shortId(runId)}
      <span class="unseen"> {state}</span>
    </a>
  );
  return (
    <ul class="actors">
      {agents.map(({ name, running, asking }) => (
        <li key={name}>
          <Dot word={modes.get(name) ?? 'normal'} />
          <a href={to.agent(name)}>{name}</a>
          {asking.map(link('warn', say.words.waiting))}
          {running.map(link('busy', say.words.running))}
        </li>
      ))}
    </ul>
  );
}

function Breakers({ breakers }: Pick<Status, 'breakers'>) {
  if (breakers.length === 0) return <Empty>{say.noBreakers}</Empty>;
  return (
    <ul class="rows">
      {breakers.map(({ name, state, detail, probeAt }) => (
        <li key={name}>
          <p>
            <code>
              <Quoted text={name} />
            </code>{' '}
            <Badge word={state} />{' '}
            {probeAt && (
              <small>
                {say.nextProbe} <When at={probeAt} />
              </small>
            )}
          </p>
          <small>
            <Quoted text={detail} />
          </small>
        </li>
      ))}
    </ul>
  );
}

function Machinery({
  status: { processes, aside, redis, inbox, outbox, revoked, deaf },
}: {
  status: Status;
}) {
  const failing = [...Object.entries(outbox.errors), ...(deaf ? [['Telegram', deaf] as const] : [])];
  return (
    <dl class="lines">
      {failing.map(([name, why]) => (
        <Figure key={name} label={name}>
          <span data-tone="bad">
            <Quoted text={why} />
          </span>
        </Figure>
      ))}
      {processes.map(({ role, host, pid }) => (
        <Figure key={`${host} ${pid}`} label={say.roles[role]}>
          {host} · pid {pid}
        </Figure>
      ))}
      {aside.map(({ host, pid, why }) => (
        <Figure key={`${host} ${pid}`} label={say.roles.worker}>
          {host} · pid {pid}{' '}
          <span data-tone="bad">
            {say.takesNoRuns} <Quoted text={why} />
          </span>
        </Figure>
      ))}
      <Figure label="Redis">{redis}</Figure>
      <Figure label={say.inbox}>{say.backlog(inbox.waiting, inbox.rejected)}</Figure>
      <Figure label={say.outbox}>{say.backlog(outbox.waiting, outbox.undelivered)}</Figure>
      {revoked.length > 0 && (
        <Figure label={say.revoked}>
          {revoked.map(({ tool, agent }) => (agent ? `${tool} (${agent})` : tool)).join(', ')}
        </Figure>
      )}
    </dl>
  );
}
