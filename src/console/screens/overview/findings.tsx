import type { ReactNode } from 'react';
import type { AllFindingsFragment, Severity } from '../../operations.generated.js';
import { hrefOf } from '../../shell/route.js';
import { Badge } from '../../ui/badge.js';
import { HistoryLink } from '../../ui/history-link.js';
import { Card } from '../../ui/layout.js';
import { Notice } from '../../ui/states.js';
import { When } from '../../ui/time.js';
import { andMore, nameOf, wordsOf } from '../../ui/words.js';

type Finding = AllFindingsFragment['nodes'][number];

export const TONES = { CRITICAL: 'bad', WARNING: 'warn', INFO: 'info' } as const satisfies Record<Severity, string>;

/** By the first word of a code. */
const SCREENS: Readonly<Record<string, string>> = {
  backlog: 'backlog',
  requests: 'backlog',
  ttl: 'deletions',
  policy: 'policies',
  context: 'context',
  reports: 'reports',
  output: 'drift',
  clone: 'drift',
  migration: 'migration',
};

/** The screen that has more on a finding, if one does. */
export const screenOf = (code: string): string | undefined =>
  code.includes('-controller-') ? undefined : SCREENS[code.split('-')[0] ?? ''];

function Item({ finding }: { finding: Finding }): ReactNode {
  const { code, severity, summary, remedy, next, since, sinceRecorded, subjects, subjectCount } = finding;
  const [advice, ...blocks] = remedy?.split('\n\n') ?? [];
  const screen = screenOf(code);
  return (
    <li aria-label={code}>
      <p className="row">
        <Badge tone={TONES[severity]}>{wordsOf(severity)}</Badge> <code>{code}</code>
        {since && (
          <span className="muted small">
            {sinceRecorded ? 'Began' : 'First seen'} <When at={since} />
          </span>
        )}
      </p>
      <p>{summary}</p>
      <details open={severity === 'CRITICAL'}>
        <summary>What to do</summary>
        <p>{advice}</p>
        {[...blocks, ...(next ? [`kygraph ${next}`] : [])].map((block) => (
          <pre key={block} tabIndex={0}>
            {block}
          </pre>
        ))}
        {subjects.length > 0 && (
          <p className="muted small">
            {subjects.map((subject) => `${subject.kind ?? ''} ${nameOf(subject)}`).join(', ')}
            {andMore(subjectCount - subjects.length)}
          </p>
        )}
      </details>
      <p className="row">
        {screen && <a href={hrefOf(screen)}>Open {wordsOf(screen)}</a>}
        <HistoryLink about={{ name: code }} />
      </p>
    </li>
  );
}

function List({ title, findings }: { title: string; findings: readonly Finding[] }): ReactNode {
  return (
    findings.length > 0 && (
      <Card title={title}>
        <ul className="findings">
          {findings.map((finding) => (
            <Item key={finding.id} finding={finding} />
          ))}
        </ul>
      </Card>
    )
  );
}

export function Findings({ of: { nodes, unchecked, visibility } }: { of: AllFindingsFragment }): ReactNode {
  const grave = nodes.filter(({ severity }) => severity !== 'INFO');
  return (
    <>
      {grave.length + unchecked.length === 0 && (
        <Notice tone="good">
          <strong>Nothing needs attention</strong>
          {visibility === 'FULL' ? '.' : ' among what your token may list.'}
        </Notice>
      )}
      <List title="Needs attention" findings={grave} />
      {unchecked.map(({ message }) => (
        <Notice key={message} tone="warn">
          <strong>Not checked:</strong> {message}
        </Notice>
      ))}
      <List title="Worth knowing" findings={nodes.filter(({ severity }) => severity === 'INFO')} />
    </>
  );
}
