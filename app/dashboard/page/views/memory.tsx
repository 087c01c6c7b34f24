/** Long-term memory: the facts, and the proposals that wait for the owner's word. */
import { useRef, useState } from 'preact/hooks';
import type { Listed } from '../../../operations/memory.ts';
import { actions, sources } from '../api.ts';
import { PACE, useLive } from '../live.ts';
import { Button } from '../parts/action.tsx';
import { Decision } from '../parts/decision.tsx';
import { Empty, Heading, Loaded, Panel } from '../parts/layout.tsx';
import { Exact } from '../parts/text.tsx';
import { useKept, useSteady } from '../steady.ts';
import { say } from '../words/say.ts';
import { Fact, FactForm, Origin } from './fact.tsx';

const FIRST_FACTS = 50;

/** So that "ines" finds "Inés". */
const plain = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

export function MemoryView() {
  const facts = useLive(sources.facts, PACE.calm);
  const proposals = useLive(sources.proposals, PACE.easy);
  return (
    <>
      <Heading title={say.sections.memory} />
      <div class="columns">
        <Panel title={say.facts}>
          <FactForm />
          <Loaded live={facts}>{(all) => <Facts latest={all} />}</Loaded>
        </Panel>
        <Panel title={say.proposals}>
          <Loaded live={proposals}>{(all) => <Proposals proposals={all} facts={facts.value ?? []} />}</Loaded>
        </Panel>
      </div>
    </>
  );
}

function Facts({ latest }: { latest: Listed[] }) {
  const area = useRef<HTMLUListElement>(null);
  const facts = useSteady(latest, ({ id }) => id, area);
  const [query, setQuery] = useState('');
  const [limit, setLimit] = useState(FIRST_FACTS);
  if (facts.length === 0) return <Empty>{say.noFacts}</Empty>;
  const wanted = plain(query.trim());
  const matches = facts.filter(({ text }) => wanted === '' || plain(text).includes(wanted)).toReversed();
  return (
    <>
      <input
        type="search"
        aria-label={say.search}
        placeholder={say.search}
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      {matches.length === 0 && <Empty>{say.noMatch}</Empty>}
      <ul class="rows" ref={area}>
        {matches.slice(0, limit).map((fact) => (
          <Fact key={fact.id} fact={fact} />
        ))}
      </ul>
      {matches.length > limit && <Button label={say.olderFacts} onPress={() => setLimit(limit * 4)} />}
    </>
  );
}

function Proposals({ proposals, facts }: { proposals: Listed[]; facts: Listed[] }) {
  const kept = useKept(proposals);
  if (kept.length === 0) return <Empty>{say.noProposals}</Empty>;
  return (
    <ul class="rows">
      {kept.map(({ item, isGone }) => (
        <Proposal
          key={item.id}
          entry={item}
          isGone={isGone}
          target={facts.find(({ id }) => id === item.proposal?.target)}
        />
      ))}
    </ul>
  );
}

function Proposal({ entry, target, isGone }: { entry: Listed; target?: Listed; isGone: boolean }) {
  const { id, text, proposal } = entry;
  // The fact that it replaces goes once it is confirmed, and its line must not.
  const replacedRef = useRef(target);
  replacedRef.current = target ?? replacedRef.current;
  return (
    <li class="proposal" data-gone={isGone}>
      <p>
        <b>{say.proposes[proposal?.to ?? 'remember']}</b> <Exact text={text} />
      </p>
      {proposal?.to === 'remember' && replacedRef.current && (
        <p>
          <b>{say.inPlaceOf}</b> <Exact text={replacedRef.current.text} />
        </p>
      )}
      <Origin entry={entry} />
      <Decision
        isGone={isGone}
        yes={{ label: say.confirm, made: say.confirmed, send: () => actions.confirm(id) }}
        no={{ label: say.reject, made: say.rejected, send: () => actions.forget(id) }}
      />
    </li>
  );
}
