import type { ReactNode } from 'react';
import { ask, present } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { usePaged } from '../../api/use-paged.js';
import {
  type CountsFragment,
  type Outcome,
  ResultChangesDocument,
  type ResultFilter,
  type ResultRowFragment,
  ResultsDocument,
  ResultSummaryDocument,
  type ResultSummaryQuery,
} from '../../operations.generated.js';
import { choicesIn, hrefWith, listOf, type Params, useRoute } from '../../shell/route.js';
import { AsOf } from '../../ui/as-of.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { Clipped } from '../../ui/clipped.js';
import { Dialog, useOverlay } from '../../ui/dialog.js';
import { ChoiceFilter, choicesOf, Filters, Tabs } from '../../ui/filters.js';
import { HistoryLink, paramsAbout } from '../../ui/history-link.js';
import { Card, Facts, Heading, Stat } from '../../ui/layout.js';
import { RESOURCE_PARAMS, resourceFilterOf, ResourceFilters } from '../../ui/resource-filters.js';
import { Empty, Notice } from '../../ui/states.js';
import { type Column, PagedTable } from '../../ui/table.js';
import { nameOf, numberOf, wordsOf } from '../../ui/words.js';
import { type Bar, Bars } from './bars.js';
import { DraftEditor } from './draft-editor.js';

const OUTCOME_TONES: Readonly<Record<Outcome, Tone>> = {
  FAIL: 'bad',
  ERROR: 'bad',
  WARN: 'warn',
  UNKNOWN: 'info',
  SKIP: 'plain',
  PASS: 'good',
};
const OUTCOMES = choicesOf(Object.keys(OUTCOME_TONES) as Outcome[]);
const PARAMS = [...RESOURCE_PARAMS, 'policy', 'outcome'];
const BARS = 12;
const REFRESH = { changes: ResultChangesDocument };

const policyOf = ({
  policyNamespace: namespace,
  policyName: name,
}: Pick<ResultRowFragment, 'policyNamespace' | 'policyName'>): string => nameOf({ namespace, name });

const COLUMNS: Column<ResultRowFragment>[] = [
  { title: 'Resource', width: 2, cell: ({ resource }) => <Clipped text={nameOf(resource)} />, detail: policyOf },
  { title: 'Kind', width: 1, optional: true, cell: ({ resource }) => resource.kind },
  {
    title: 'Outcome',
    width: '6rem',
    cell: ({ outcome }) => <Badge tone={OUTCOME_TONES[outcome]}>{wordsOf(outcome)}</Badge>,
  },
  { title: 'Policy', width: 1.5, optional: true, cell: policyOf },
  { title: 'Message', width: 3, optional: true, cell: ({ message }) => message },
];

function filterOf(params: Params): ResultFilter {
  return {
    ...resourceFilterOf(params),
    policyNames: listOf(params.policy),
    outcomes: choicesIn(params.outcome, OUTCOMES),
  };
}

const partsOf = (counts: CountsFragment): Bar['parts'] =>
  Object.entries(OUTCOME_TONES).map(([outcome, tone]) => {
    const name = outcome.toLowerCase() as Lowercase<Outcome>;
    return { name, tone, count: counts[name] };
  });

function Charts({ summary }: { summary: NonNullable<ResultSummaryQuery['resultSummary']> }): ReactNode {
  const { counts, policies, namespaces, problems, synced, visibility } = summary;
  const ofMore = (total: number): ReactNode =>
    total > BARS && (
      <span className="muted small">
        The worst {BARS} of {numberOf(total)}
      </span>
    );
  const isWhole = synced && visibility === 'FULL';
  return (
    <>
      {problems.map(({ message }) => (
        <Notice key={message} tone="info">
          {message}
        </Notice>
      ))}
      {visibility !== 'NONE' && (
        <div className="stats">
          <Stat
            label="Failing"
            value={numberOf(counts.fail + counts.warn)}
            tone={counts.fail > 0 ? 'bad' : isWhole ? 'good' : 'plain'}
          >
            {!synced && 'So far'}
          </Stat>
          <Stat label="Errors" value={numberOf(counts.error)} tone={counts.error > 0 ? 'bad' : 'plain'} />
          <Stat label="Unknown" value={numberOf(counts.unknown)} tone={counts.unknown > 0 ? 'warn' : 'plain'} />
          <Stat label="Passing" value={numberOf(counts.pass)}>
            {numberOf(counts.skip)} skipped
          </Stat>
        </div>
      )}
      {counts.total > 0 && (
        <div className="columns">
          <Card title="By policy" tools={ofMore(policies.length)}>
            <Bars
              label="Results by policy"
              bars={policies.slice(0, BARS).map((row) => ({
                label: policyOf(row),
                href: hrefWith({ policy: policyOf(row) }),
                parts: partsOf(row.counts),
              }))}
            />
          </Card>
          <Card title="By namespace" tools={ofMore(namespaces.length)}>
            <Bars
              label="Results by namespace"
              bars={namespaces.slice(0, BARS).map(({ namespace, counts: own }) => ({
                label: namespace ?? '(cluster-scoped)',
                href: namespace ? hrefWith({ namespace: `"${namespace}"` }) : undefined,
                parts: partsOf(own),
              }))}
            />
          </Card>
        </div>
      )}
    </>
  );
}

export function ResultDialog({ result }: { result: ResultRowFragment }): ReactNode {
  const { resource, outcome, policyKind, rule, enforced, path, message } = result;
  const show = useOverlay();
  return (
    <Dialog title={`${resource.kind ?? 'Object'} ${nameOf(resource)}`} onClose={() => show(undefined)}>
      <Facts
        of={{
          Outcome: <Badge tone={OUTCOME_TONES[outcome]}>{wordsOf(outcome)}</Badge>,
          Policy: `${policyKind} ${policyOf(result)}`,
          Rule: rule,
          'On failure': enforced ? 'Denied at admission' : 'Only reported',
          Path: path && <code>{path}</code>,
          Message: message,
        }}
      />
      <HistoryLink about={paramsAbout(resource)} />
    </Dialog>
  );
}

function LiveResults(): ReactNode {
  const { params } = useRoute();
  const show = useOverlay();
  const key = PARAMS.map((param) => params[param] ?? null);
  const summary = useLoaded(
    key,
    async (link) => present((await ask(link, ResultSummaryDocument, { filter: filterOf(params) })).resultSummary),
    REFRESH,
  );
  const list = usePaged(
    key,
    async (link, page) => (await ask(link, ResultsDocument, { ...page, filter: filterOf(params) })).list,
    { revision: summary.loadedAt, everyMs: 30_000 },
  );
  return (
    <>
      {summary.data && <Charts summary={summary.data} />}
      <Card title="Each result" tools={<AsOf loaded={list} />}>
        <Filters params={PARAMS}>
          <ChoiceFilter param="outcome" label="Outcome" choices={OUTCOMES} />
          <ChoiceFilter
            param="policy"
            label="Policy"
            choices={Object.fromEntries(summary.data?.policies.map((row) => [policyOf(row), policyOf(row)]) ?? [])}
          />
          <ResourceFilters />
        </Filters>
        <PagedTable
          label="Results"
          list={list}
          columns={COLUMNS}
          onOpen={(result) => show(<ResultDialog result={result} />)}
          empty={
            <Empty
              title={
                key.some(Boolean) ? 'No result matches these filters' : 'No background policy validates any resource'
              }
            />
          }
        />
      </Card>
    </>
  );
}

export function Results(): ReactNode {
  const isDraft = useRoute().params.view === 'draft';
  return (
    <>
      <Heading title="Results" about="What every policy decides about every resource, and what a draft would change.">
        <Tabs param="view" label="Results of" choices={{ '': 'The cluster', draft: 'A draft' }} />
      </Heading>
      {isDraft ? <DraftEditor onOpen={(result) => <ResultDialog result={result} />} /> : <LiveResults />}
    </>
  );
}
