/** The pieces that every view is made of. */
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { dateAndTime, moment } from '../format.ts';
import type { Live } from '../live.ts';
import { say } from '../words/say.ts';
import { Quoted } from './text.tsx';

interface Holder {
  children?: ComponentChildren;
}

/** A view's buttons go here, above all that can grow, so that they stay where they are. */
export const Heading = ({ title, children }: Holder & { title: ComponentChildren }) => (
  <div class="heading">
    <h1>{title}</h1>
    <div class="buttons">{children}</div>
  </div>
);

export const Panel = ({ title, children }: Holder & { title: string }) => (
  <section class="panel">
    <h2>{title}</h2>
    {children}
  </section>
);

export const Empty = ({ children }: Holder) => <p class="empty">{children}</p>;

export const Figure = ({ label, children }: Holder & { label: string }) => (
  <div>
    <dt>{label}</dt>
    <dd>{children}</dd>
  </div>
);

export const When = ({ at }: { at: string }) => (
  <time dateTime={at} title={dateAndTime(at)}>
    {moment(at)}
  </time>
);

export function Loaded<Value>({
  live,
  children,
}: {
  live: Live<Value>;
  children: (value: Value) => ComponentChildren;
}) {
  const { value, failure } = live;
  if (value === undefined) return <Empty>{failure ? <Quoted text={failure.message} /> : say.loading}</Empty>;
  return (
    <>
      {children(value)}
      {failure?.kind === 'refused' && (
        <Empty>
          {say.notUpdated} <Quoted text={failure.message} />
        </Empty>
      )}
    </>
  );
}

/** Its content is made only while it is open. */
export function Fold({
  summary,
  isOpen = false,
  children,
}: Holder & { summary: ComponentChildren; isOpen?: boolean }) {
  const [open, setOpen] = useState(isOpen);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && <div class="folded">{children}</div>}
    </details>
  );
}

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** A `text` takes the room that is left. */
  kind?: 'figure' | 'text';
}

/** On a narrow screen each row becomes a few wrapped lines, with each figure under its title. */
export function Table<Row>({
  columns,
  rows,
  keyOf,
}: {
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
}) {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} scope="col" class={kind}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map((column) => (
              <td key={column.title} class={column.kind} data-title={column.title}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
