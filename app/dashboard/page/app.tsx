/** The frame round every view: the navigation, the kill switch, and the state of the connection. */
import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { partsOf, SECTIONS, to, useHash } from './address.ts';
import { sources } from './api.ts';
import { clockTime } from './format.ts';
import { isScripted } from './hub.ts';
import { LiveStatus, PACE, useLive } from './live.ts';
import { Button, Notices, useAction } from './parts/action.tsx';
import { KillSwitch } from './parts/kill-switch.tsx';
import { Empty } from './parts/layout.tsx';
import { canAct, logOut } from './request.ts';
import { AgentView } from './views/agent.tsx';
import { ApprovalsView } from './views/approvals.tsx';
import { ChartsView } from './views/charts.tsx';
import { FleetView } from './views/fleet.tsx';
import { MemoryView } from './views/memory.tsx';
import { RunView } from './views/run.tsx';
import { RunsView } from './views/runs.tsx';
import { SupervisionView } from './views/supervision.tsx';
import { say } from './words/say.ts';

function viewAt([section = 'fleet', name]: string[]): VNode {
  if (section === 'fleet') return <FleetView />;
  if (section === 'agents' && name) return <AgentView name={name.normalize()} />;
  if (section === 'approvals') return <ApprovalsView />;
  if (section === 'runs') return name ? <RunView runId={name} /> : <RunsView />;
  if (section === 'charts') return <ChartsView agent={name} />;
  if (section === 'supervision') return <SupervisionView />;
  if (section === 'memory') return <MemoryView />;
  return <Empty>{say.noSuchPage}</Empty>;
}

export function App() {
  const hash = useHash();
  const status = useLive(sources.status, PACE.quick);
  // A new status then redraws only what shows it.
  const view = useMemo(() => viewAt(partsOf(hash)), [hash]);
  const main = useRef<HTMLElement>(null);
  const [section = 'fleet'] = partsOf(hash);
  const { halted, approvals = 0 } = status.value ?? {};

  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [hash]);
  useLayoutEffect(() => {
    const news = status.failure ? say.offline : halted ? say.halted : approvals > 0 && `(${approvals})`;
    document.title = news ? `${news} · Arnés` : 'Arnés';
  }, [status.failure, halted, approvals]);

  return (
    <LiveStatus.Provider value={status}>
      <header class="bar" data-halted={halted}>
        <a class="brand" href={to.section('fleet')}>
          <img src="/icon.svg" alt="" width="22" height="22" />
          Arnés
        </a>
        <Navigation current={section === 'agents' ? 'fleet' : section} approvals={approvals} />
        <KillSwitch />
      </header>
      {isScripted && <p class="scripted">{say.scripted}</p>}
      <main key={hash} ref={main} tabIndex={-1} data-stale={status.failure !== undefined}>
        {view}
      </main>
      <div class="overlay">
        <Notices />
        <Connection />
      </div>
    </LiveStatus.Provider>
  );
}

function Navigation({ current, approvals }: { current: string; approvals: number }) {
  return (
    <nav>
      {SECTIONS.map((section) => (
        <a key={section} href={to.section(section)} aria-current={section === current ? 'page' : undefined}>
          {say.sections[section]}
          {section === 'approvals' && approvals > 0 && (
            <span class="count">{approvals > 99 ? '99+' : approvals}</span>
          )}
        </a>
      ))}
      <a href="/queues">{say.queues}</a>
      <LogOut />
    </nav>
  );
}

function LogOut() {
  const { isBusy, act } = useAction();
  const leave = (): void => act(logOut, () => location.replace('/login'));
  return <Button label={say.logOut} isIdle={isBusy} onPress={leave} />;
}

function Connection() {
  const { failure, readAt } = useContext(LiveStatus);
  const logIn = <a href={`/login${location.hash}`}>{say.logIn}</a>;
  if (!failure)
    return canAct() ? null : (
      <p class="notice" data-tone="bad" role="alert">
        {say.onlyLooks} {logIn}
      </p>
    );
  return (
    <p class="notice" data-tone="bad" role="alert">
      {failure.kind === 'unreachable' ? say.unreachable : failure.message}{' '}
      {readAt !== undefined && say.asOf(clockTime(readAt))} {failure.kind === 'lapsed' && logIn}
    </p>
  );
}
