import { Heading } from '../parts/layout.tsx';
import { RunList } from '../parts/run-list.tsx';
import { say } from '../words/say.ts';

export const RunsView = () => (
  <>
    <Heading title={say.sections.runs} />
    <div class="panel">
      <RunList first={30} />
    </div>
  </>
);
