import { type ReactNode, useEffect, useState } from 'react';
import { describeFailure, messageOf, wrapped } from '../../api/request.js';
import { useLink, useLinkState } from '../../api/use-link.js';
import {
  DraftImpactDocument,
  type DraftImpactSubscription,
  type ResultRowFragment,
} from '../../operations.generated.js';
import { useStored } from '../../shell/stored.js';
import { Clipped } from '../../ui/clipped.js';
import { useOverlay } from '../../ui/dialog.js';
import { Card, Stat } from '../../ui/layout.js';
import { Notice } from '../../ui/states.js';
import { type Column, Table } from '../../ui/table.js';
import { nameOf, numberOf } from '../../ui/words.js';
import { objectsIn } from '../policy-cache/pasted-manifests.js';
import { Bars } from './bars.js';

type Impact = DraftImpactSubscription['impactEvents'];

/** Each change lists the cluster, so it waits for a pause in the typing. */
const TYPING_MS = 600;
const EXAMPLE = `apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: require-team
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE] }
  validations:
    - expression: "'team' in object.metadata.?labels.orValue({})"
      message: A Deployment needs a team label.
`;

const COLUMNS: Column<Impact['byWorkload'][number]>[] = [
  { title: 'Workload', width: 2, cell: (row) => <Clipped text={nameOf(row)} />, detail: ({ kind }) => kind },
  { title: 'Kind', width: 1, optional: true, cell: ({ kind }) => kind },
  { title: 'Broken', width: '5rem', cell: ({ brokenCount }) => numberOf(brokenCount) },
  { title: 'Fixed', width: '5rem', cell: ({ fixedCount }) => numberOf(fixedCount) },
  { title: 'For example', width: 3, optional: true, cell: ({ example }) => example.message },
];

/** The impact of the text as it is now. An answer for an earlier text is never given. */
function useImpact(text: string): { impact?: Impact; error?: string } {
  const { client } = useLink();
  const { epoch } = useLinkState();
  const [state, setState] = useState<{ text: string; impact?: Impact; error?: string }>({ text });
  useEffect(() => {
    if (text.trim() === '') return undefined;
    let subscription: { unsubscribe: () => void } | undefined;
    const timer = setTimeout(() => {
      try {
        const variables = wrapped({ input: { manifests: objectsIn(text) } });
        subscription = client
          .subscription<DraftImpactSubscription>(String(DraftImpactDocument), variables)
          .subscribe(({ data, error }) => {
            setState({ text, impact: data?.impactEvents, error: error && describeFailure(error) });
          });
      } catch (error) {
        setState({ text, error: messageOf(error) });
      }
    }, TYPING_MS);
    return () => {
      clearTimeout(timer);
      subscription?.unsubscribe();
    };
  }, [client, text, epoch]);
  return state.text === text ? state : {};
}

function Answer({ impact, onOpen }: { impact: Impact; onOpen: (result: ResultRowFragment) => void }): ReactNode {
  const {
    done,
    complete,
    examinedCount,
    brokenCount,
    deniedCount,
    fixedCount,
    unknownCount,
    byNamespace,
    byWorkload,
    workloadCount,
  } = impact;
  return (
    <>
      {impact.problems.map(({ message }) => (
        <Notice key={message} tone="warn">
          {message}
        </Notice>
      ))}
      <div className="stats">
        <Stat
          label="Would break"
          value={numberOf(brokenCount)}
          tone={brokenCount > 0 ? 'bad' : complete && unknownCount === 0 ? 'good' : 'plain'}
        >
          {numberOf(deniedCount)} denied at the next change
        </Stat>
        <Stat label="Would be fixed" value={numberOf(fixedCount)} />
        <Stat label="Cannot tell" value={numberOf(unknownCount)} tone={unknownCount > 0 ? 'warn' : 'plain'} />
        <Stat label="Objects judged" value={numberOf(examinedCount)}>
          {done ? !complete && 'Not all of them' : 'So far'}
        </Stat>
      </div>
      {byWorkload.length > 0 && (
        <>
          <Card title="By namespace">
            <Bars
              label="Impact by namespace"
              bars={byNamespace.map((row) => ({
                label: row.namespace ?? '(cluster-scoped)',
                parts: [
                  { name: 'broken', tone: 'bad', count: row.brokenCount },
                  { name: 'unknown', tone: 'info', count: row.unknownCount },
                  { name: 'fixed', tone: 'good', count: row.fixedCount },
                ],
              }))}
            />
          </Card>
          <Card
            title="By workload"
            tools={
              workloadCount > byWorkload.length && (
                <span className="muted small">
                  The worst {byWorkload.length} of {numberOf(workloadCount)}
                </span>
              )
            }
          >
            <Table
              label="Workloads"
              columns={COLUMNS}
              rows={byWorkload.map((node) => ({ cursor: `${node.kind} ${nameOf(node)}`, node }))}
              onOpen={({ example }) => onOpen(example)}
            />
          </Card>
        </>
      )}
    </>
  );
}

/** The draft is kept for the tab, and out of the link. */
export function DraftEditor({ onOpen }: { onOpen: (result: ResultRowFragment) => ReactNode }): ReactNode {
  const [text = '', setText] = useStored('sessionStorage', 'draft');
  const { impact, error } = useImpact(text);
  const show = useOverlay();
  const example = text === '' && (
    <button className="text" onClick={() => setText(EXAMPLE)}>
      Start from an example
    </button>
  );
  return (
    <>
      <Card title="Draft" tools={example}>
        <label className="field">
          Policies, exceptions or bindings, in YAML or JSON. Nothing is applied.
          <textarea rows={14} spellCheck={false} value={text} onChange={(event) => setText(event.target.value)} />
        </label>
      </Card>
      {error !== undefined && <Notice tone="bad">{error}</Notice>}
      {impact && <Answer impact={impact} onOpen={(result) => show(onOpen(result))} />}
      {text.trim() !== '' && !impact && error === undefined && (
        <div className="loading" role="progressbar" aria-label="Loading">
          <i />
          <i />
          <i />
        </div>
      )}
    </>
  );
}
