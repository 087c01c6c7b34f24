/** The red calls that wait. Each is shown whole and exactly, with its arguments last, next to the answer. */
import { useState } from 'preact/hooks';
import type { Approval } from '../../../../src/journal/approval.ts';
import { shortId } from '../../../../src/system/text.ts';
import { PHRASES } from '../../../../supervisors/alerts/phrases.ts';
import { to } from '../address.ts';
import { actions, sources } from '../api.ts';
import { dateAndTime } from '../format.ts';
import { language } from '../hub.ts';
import { PACE, useLive } from '../live.ts';
import { Button } from '../parts/action.tsx';
import { Decision } from '../parts/decision.tsx';
import { Empty, Heading, Loaded } from '../parts/layout.tsx';
import { Exact } from '../parts/text.tsx';
import { useKept } from '../steady.ts';
import { say } from '../words/say.ts';

/** The words that the terminal and Telegram use. */
const phrases = PHRASES[language];

const FIRST_CARDS = 20;

export const ApprovalsView = () => (
  <div class="narrow">
    <Heading title={say.sections.approvals} />
    <Loaded live={useLive(sources.approvals, PACE.quick)}>{(pending) => <Cards pending={pending} />}</Loaded>
  </div>
);

function Cards({ pending }: { pending: Approval[] }) {
  const kept = useKept(pending);
  const [limit, setLimit] = useState(FIRST_CARDS);
  if (kept.length === 0) return <Empty>{phrases.noApprovals}</Empty>;
  return (
    <>
      {kept.slice(0, limit).map(({ item, isGone }) => (
        <Card key={item.id} approval={item} isGone={isGone} />
      ))}
      {kept.length > limit && <Button label={say.moreApprovals} onPress={() => setLimit(limit * 2)} />}
    </>
  );
}

function Card({ approval, isGone }: { approval: Approval; isGone: boolean }) {
  const { id, runId, agent, route, tool, args, facts = {}, reason, cause, read, files, expiresAt } = approval;
  return (
    <article class="panel approval" data-gone={isGone} aria-label={`${agent} ${tool}`}>
      <h2>
        <a href={to.agent(agent)}>{agent}</a> {say.wantsToCall} <code>{tool}</code>
      </h2>
      <small>
        <span class="id">{id}</span> · <a href={to.run(runId)}>{say.runNamed(shortId(runId))}</a> ·{' '}
        {say.routes[route]} · {say.expires(dateAndTime(expiresAt))}
      </small>
      <p class="callout" data-tone="bad">
        {phrases.whyRed[cause.code]} {approval.restored && phrases.restored}
      </p>
      <List title={phrases.strangers} items={cause.strangers ?? []} />
      <List title={phrases.readUntrusted} items={read.untrusted} />
      <List title={phrases.readPrivate} items={read.private} />
      <List title={phrases.boundTo} items={files} />
      <Values title={phrases.found} values={facts} />
      <List title={say.modelsReason} items={reason === null ? [] : [reason]} />
      <Values title={phrases.theCall(tool, 0)} values={args} />
      {Object.keys(args).length === 0 && <h3>{phrases.theBareCall(tool)}</h3>}
      <Decision
        isGone={isGone}
        yes={{ label: say.approve, made: say.approved, send: () => actions.answer(id, 'approve') }}
        no={{ label: say.deny, made: say.denied, send: () => actions.answer(id, 'deny') }}
      />
    </article>
  );
}

function List({ title, items }: { title: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul>
        {items.map((item) => (
          <li key={item}>
            <Exact text={item} />
          </li>
        ))}
      </ul>
    </>
  );
}

/** A text stands between quotes that the style draws, so that its ends, and its own quotes, are never in doubt. */
function Values({ title, values }: { title: string; values: Record<string, unknown> }) {
  if (Object.keys(values).length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <dl class="values">
        {Object.entries(values).map(([name, value]) => (
          <div key={name}>
            <dt>
              <Exact text={name} />
            </dt>
            <dd class={typeof value === 'string' ? 'string' : undefined}>
              <Exact text={typeof value === 'string' ? value : JSON.stringify(value, undefined, 2)} />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
