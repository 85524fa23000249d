import type { Component } from '../../../engine/kyverno-config.js';
import { shellWord } from '../../../formats/shell.js';
import { decodeLease, LEASES } from '../../../kube/leader/lease.js';
import { DEPLOYMENTS, type KyvernoDeployment } from '../../installation/deployment.js';
import { timeOf } from '../../../formats/time-text.js';
import type { Severity } from '../codes.js';
import { type Evidence, referenceTo, type Wording } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { controllerName, inNamespace, subjectsOf, TELL_OPERATORS } from '../wording.js';
import { dependantsOf } from './dependants.js';
import { describePod } from './pods.js';
import { controllerFaultId, COUNTERPART, type Kyverno, type KyvernoController } from './survey.js';
import { blocksWrites, describeOutage } from './webhooks.js';

const UNDONE: Readonly<Record<Component, string>> = {
  'admission-controller': 'no write is validated or mutated',
  'background-controller': 'nothing is generated and no existing object is mutated',
  'cleanup-controller': 'nothing is deleted for a TTL label or by a policy',
  'reports-controller': 'policy reports are not kept up to date',
};

const RECONCILE: Partial<Record<Component, string>> = {
  'background-controller': 'update-requests,triggers',
  'cleanup-controller': 'ttl',
};

export const kubectlFor = ({ namespace, name }: KyvernoDeployment, verb: string, flags = ''): string =>
  `kubectl ${verb} ${shellWord(`deployment/${name}`)}${inNamespace(namespace)} ${flags}`.trim();

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

const isStandingIn = ({ controllers }: Inspection): boolean =>
  Object.values(COUNTERPART).some((type) => controllers.writers.reconciles(type));

function effectOf({ component, webhooks }: KyvernoController, isOperator: boolean): string {
  if (component === 'admission-controller') return describeOutage(webhooks, isOperator);
  return `Until it is back, ${UNDONE[component]}.`;
}

const silenceOf = ({ lease }: KyvernoController): string =>
  lease?.heardAt ? `stopped renewing its Lease at ${timeOf(lease.heardAt)}` : 'has never taken its Lease';

/** Its Deployment wants a replica, and none leads. */
function reportFailure(inspection: Inspection, controller: KyvernoController, deployment: KyvernoDeployment): void {
  const { component, state, lease, pods } = controller;
  const isDown = state === 'down';
  const isTakenOver =
    inspection.controllers.writers.of(COUNTERPART[component]) === 'THIS_SERVICE' &&
    dependantsOf(inspection, component).length === 0;
  inspection.report({
    id: controllerFaultId(component),
    evidence: [{ audiences: ['everyone'], since: lease?.heardAt ?? deployment.createdAt }],
    describe: (_, isOperator) => ({
      code: `${component}-${isDown ? 'down' : 'restarting'}`,
      severity: isDown && !isTakenOver ? undefined : 'INFO',
      summary: sentences(
        `${controllerName(component)} ${isDown ? 'is down' : 'may be restarting'}: it ${silenceOf(controller)}.`,
        isTakenOver ? 'kygraph has taken its work over.' : effectOf(controller, isOperator),
        isOperator && pods.map(describePod).find(Boolean),
      ),
      remedy: !isDown
        ? 'Wait for it. If it is not back within 40 s of that time, it counts as down.'
        : isOperator
          ? 'Find in its log and its Pods why it is not running, mend that, and restart it.'
          : TELL_OPERATORS,
      commands:
        isOperator && isDown
          ? [kubectlFor(deployment, 'logs', '--tail=50'), kubectlFor(deployment, 'rollout restart')]
          : [],
      subjects: isOperator ? [referenceTo(DEPLOYMENTS, deployment)] : [],
    }),
  });
}

function remedyForAbsence({
  component,
  deployment,
  webhooks = [],
}: KyvernoController): Pick<Wording, 'remedy' | 'commands'> {
  const takeover = RECONCILE[component];
  const others = sentences(
    takeover && `Or have kygraph do its work, with --reconcile ${takeover}.`,
    component === 'cleanup-controller' && 'That covers TTL labels, and not policies.',
    blocksWrites(webhooks) &&
      'If it is meant to stay off, delete the webhook configurations labelled webhook.kyverno.io/managed-by=kyverno.',
  );
  return deployment
    ? { remedy: sentences('Scale it up.', others), commands: [kubectlFor(deployment, 'scale', '--replicas=1')] }
    : { remedy: sentences("Install it with Kyverno's chart.", others) };
}

/** It was left out or scaled to zero. */
function reportAbsence(inspection: Inspection, controller: KyvernoController, dependants: readonly Evidence[]): void {
  const { component, deployment, lease, webhooks = [], state } = controller;
  const isBlocking = blocksWrites(webhooks);
  // It may be on its way back, as when a restart is made by scaling down and up.
  const isRecent = state === 'restarting';
  const severity: Severity = isRecent ? 'INFO' : isBlocking ? 'CRITICAL' : 'WARNING';
  inspection.report<Evidence>({
    id: controllerFaultId(component),
    evidence: [...dependants, ...(isBlocking ? [{ audiences: ['everyone'] as const }] : [])].map((evidence) => ({
      ...evidence,
      since: lease?.heardAt,
    })),
    describe: (evidence, isOperator) => ({
      code: `${component}-${isRecent ? 'restarting' : 'down'}`,
      severity,
      summary: sentences(
        `${controllerName(component)} is ${deployment ? 'scaled to zero' : 'not installed'}.`,
        effectOf(controller, isOperator),
        subjectsOf(evidence) && `It is needed by ${subjectsOf(evidence)}.`,
      ),
      ...(isOperator ? remedyForAbsence(controller) : { remedy: TELL_OPERATORS }),
      subjects: isOperator && deployment ? [referenceTo(DEPLOYMENTS, deployment)] : [],
    }),
  });
}

function reportNoKyverno(inspection: Inspection, needs: readonly (Evidence & { component: Component })[]): void {
  inspection.report<Evidence & { component?: Component }>({
    id: 'kyverno',
    evidence: isStandingIn(inspection) ? needs : [{ audiences: ['everyone'] }, ...needs],
    describe(evidence, isOperator) {
      const undone = evidence.flatMap(({ component }) => (component ? UNDONE[component] : []));
      return {
        code: 'kyverno-not-installed',
        severity: undone.length > 0 ? 'WARNING' : 'INFO',
        summary: sentences(
          `Kyverno is not installed${undone.length > 0 ? `, so ${[...new Set(undone)].join('; ')}` : ''}.`,
          subjectsOf(evidence) && `It is needed by ${subjectsOf(evidence)}.`,
        ),
        remedy: isOperator
          ? 'Install Kyverno. If it is there, give kygraph its namespace with --kyverno-namespace.'
          : TELL_OPERATORS,
      };
    },
  });
}

/** A kygraph that only observes, as `status` without a server does, cannot see what another has taken over. */
function mayBeTakenOver(inspection: Inspection, component: Component): boolean {
  const { now } = inspection;
  if (!RECONCILE[component] || isStandingIn(inspection)) return false;
  const check = `Whether anything does the work of ${controllerName(component)}`;
  const leases = inspection.watch(check, {
    resource: LEASES,
    fieldSelector: 'metadata.name=kygraph',
    decode: decodeLease,
  });
  if (!leases?.some(({ holder, renewedAt = 0, durationMs }) => holder && renewedAt + durationMs > now)) return false;
  const message = 'It is not running, and another kygraph holds its Lease. Ask that one, with --server.';
  inspection.skip(check, { code: 'UNKNOWN', message });
  return true;
}

export function checkControllers(inspection: Inspection, kyverno: Kyverno): void {
  const controllers = Object.values(kyverno);
  const isAbsent = controllers.every(({ state, deployment }) => state === 'off' && !deployment);
  const needs: (Evidence & { component: Component })[] = [];
  for (const controller of controllers) {
    const { component, state, deployment, webhooks = [] } = controller;
    if (state === 'running' || state === 'unknown') continue;
    if (deployment?.replicas) {
      reportFailure(inspection, controller, deployment);
      continue;
    }
    const all = dependantsOf(inspection, component);
    const isInDoubt = all.length > 0 && mayBeTakenOver(inspection, component);
    const dependants = isInDoubt ? dependantsOf(inspection, component, () => true) : all;
    if (!isAbsent || blocksWrites(webhooks)) reportAbsence(inspection, controller, dependants);
    else for (const dependant of dependants) needs.push({ ...dependant, component });
  }
  if (isAbsent) reportNoKyverno(inspection, needs);
}
