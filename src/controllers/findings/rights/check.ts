import { stringify } from 'yaml';
import type { Component } from '../../../engine/kyverno-config.js';
import { resourceName } from '../../../kube/resource-type.js';
import { groupBy } from '../../../runtime/group-by.js';
import { memoized } from '../../../runtime/memoized.js';
import type { Answer } from '../../installation/account-reviews.js';
import { EXPIRY_VERBS } from '../../ttl/controller.js';
import type { MissingPermission } from '../../update-request/cause.js';
import { aboutEntry, aboutObject, aboutPolicy, faultId, type ObjectEvidence, type Wording } from '../finding.js';
import type { Inspection } from '../inspection.js';
import { isInUse, type Kyverno } from '../kyverno/survey.js';
import { controllerName, listOf, nameOf, subjectsOf, TELL_OPERATORS } from '../wording.js';
import { entriesReadBy, entryNeeds, evaluatorsOf, type Need, policyNeeds, type Purpose } from './needs.js';

interface Lack extends ObjectEvidence {
  readonly need: Need;
  readonly missing: readonly string[];
  /** A policy that can deny writes depends on it. */
  readonly isEnforced: boolean;
}

interface Review {
  readonly need: Need;
  readonly missing: readonly string[];
  /** Undefined if that is not known. */
  readonly isMet: boolean | undefined;
}

const CHECK = "The rights of Kyverno's controllers";

const EFFECTS: Readonly<Record<Purpose, string>> = {
  generate: 'what should be generated is not, and Kyverno does not try again',
  mutate: 'existing objects are not mutated',
  delete: 'nothing is deleted on schedule',
  expire: 'objects stay past their TTL',
  report: 'they get no policy reports',
  read: 'rules that read them fail',
};

const ROLE_VERBS: Readonly<Record<Purpose, string>> = {
  generate: 'write',
  mutate: 'write',
  delete: 'delete',
  expire: 'delete',
  report: 'read',
  read: 'read',
};

/** Needs that one ClusterRole can meet without giving any controller more than it needs. */
const roleNameOf = memoized((need: Need): string => `kyverno:${ROLE_VERBS[need.purpose]}-${resourceName(need)}`);
const keyOf = memoized((need: Need): string => JSON.stringify(need));
const pathOf = ({ resource, subresource }: Need): string => (subresource ? `${resource}/${subresource}` : resource);

/** It has every need of its name, met or not, so that applying it over an earlier one takes nothing away. */
function clusterRole(name: string, needs: readonly Need[]): string {
  const components = [...new Set(needs.map(({ component }) => component))].sort();
  return stringify({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: {
      name,
      labels: Object.fromEntries(components.map((component) => [`rbac.kyverno.io/aggregate-to-${component}`, 'true'])),
    },
    rules: [...groupBy(needs, pathOf)].map(([resource, own]) => ({
      apiGroups: [own[0].group],
      resources: [resource],
      verbs: [...new Set(own.flatMap(({ verbs }) => verbs))].sort(),
    })),
  }).trimEnd();
}

function describe(lacks: readonly [Lack, ...Lack[]], isOperator: boolean, role: () => string): Wording {
  const who = listOf(lacks.map(({ need }) => controllerName(need.component)).sort(), Infinity);
  const verbs = listOf(
    lacks.flatMap(({ missing }) => missing),
    Infinity,
    'or',
  );
  const denies = lacks.some(({ need, isEnforced }) => isEnforced && need.component === 'admission-controller');
  const effects = [...lacks.map(({ need }) => EFFECTS[need.purpose]), ...(denies ? ['valid writes are denied'] : [])];
  const isOwn = lacks.every(({ subject }) => subject.namespace && subject.kind?.endsWith('Policy'));
  return {
    code: 'missing-permission',
    severity: denies ? 'CRITICAL' : 'WARNING',
    summary: `${who} may not ${verbs} ${resourceName(lacks[0].need)}, so ${listOf(effects, Infinity)}. This affects ${subjectsOf(lacks)}.`,
    remedy: isOperator
      ? `${isOwn ? 'Only namespaced policies ask for this, so first decide whether they should have it. If so, a' : 'A'}pply this ClusterRole.`
      : TELL_OPERATORS,
    manifest: isOperator ? role() : undefined,
  };
}

/** Asks what each controller's account may do, ahead of any failure. */
export class RightsCheck {
  /** By `keyOf`, since hundreds of policies can have the same need. */
  readonly #reviewed = new Map<string, Review>();
  readonly #lacks: Lack[] = [];
  /** By a subject's name. */
  readonly #faults = new Map<string, Set<string>>();

  constructor(
    private readonly inspection: Inspection,
    private readonly kyverno: Kyverno,
  ) {
    const { policies, catalog, controllers } = inspection;
    const scans = kyverno['reports-controller'].deployment?.reporting.scans ?? true;
    for (const { definition } of policies)
      for (const need of policyNeeds(catalog)(definition))
        if (scans || need.component !== 'reports-controller')
          this.#require(need, () => [aboutPolicy(definition)], definition.types.includes('VALIDATE_ENFORCE'));

    for (const { definition: entry } of controllers.globalContext.stored.values()) {
      const readers = policies.map(({ definition }) => definition).filter((one) => entriesReadBy(one).has(entry.name));
      const isEnforced = readers.some(({ types }) => types.includes('VALIDATE_ENFORCE'));
      // Every controller loads every entry, but only one that evaluates a policy with it misses the data.
      const components = new Set<Component>(['admission-controller', ...readers.flatMap((one) => evaluatorsOf(one))]);
      for (const need of [...components].flatMap((component) => entryNeeds(entry, component, catalog)))
        this.#require(need, () => [aboutEntry(entry), ...readers.map(aboutPolicy)], isEnforced);
    }

    for (const { loop } of controllers.ttl.loops) {
      const labelled = controllers.ttl.registry.orderedOf(loop.type);
      const { group, resource } = loop.type;
      const need = {
        group,
        resource,
        verbs: EXPIRY_VERBS,
        component: 'cleanup-controller',
        purpose: 'expire',
      } as const;
      if (labelled) this.#require(need, () => Array.from(labelled.after(), aboutObject));
    }
  }

  /** The faults here that touch an object. */
  faultsOf({ subject }: ObjectEvidence): string[] {
    return [...(this.#faults.get(nameOf(subject)) ?? [])];
  }

  /**
   * Takes in a refusal that Kyverno has met with. Gives the fault that it is part of, false if the right has been
   * granted since, and undefined if that cannot be told.
   */
  addRefusal(
    { account, verb, resource }: MissingPermission,
    about: ObjectEvidence[],
    namespace?: string,
  ): string | false | undefined {
    const { catalog, controllers } = this.inspection;
    const { component } =
      Object.values(this.kyverno).find(
        (one) => controllers.installation.lastKnown?.accountOf(one.component).user === account,
      ) ?? {};
    const [name = '', subresource] = resource.split('/');
    const type = catalog.resolve(name);
    if (!component || !type) return undefined;
    const isWrite = !['get', 'list', 'watch'].includes(verb);
    const purpose =
      component === 'cleanup-controller'
        ? 'delete'
        : component === 'background-controller' && isWrite
          ? 'generate'
          : 'read';
    const known = this.#lacks.find(
      ({ need, missing }) => need.component === component && resourceName(need) === name && missing.includes(verb),
    );
    const need = known?.need ?? {
      group: type.group,
      resource: type.resource,
      subresource,
      namespace,
      verbs: [verb],
      component,
      purpose,
    };
    const isMet = this.#require(need, () => about);
    return isMet === undefined ? undefined : !isMet && faultId('rights', roleNameOf(need));
  }

  /** Call it last. */
  report(): void {
    for (const [name, lacks] of groupBy(this.#lacks, ({ need }) => roleNameOf(need))) {
      const needs = [...this.#reviewed.values()].map(({ need }) => need).filter((need) => roleNameOf(need) === name);
      this.inspection.report({
        id: faultId('rights', name),
        evidence: lacks,
        describe: (seen, isOperator) => describe(seen, isOperator, () => clusterRole(name, needs)),
      });
    }
  }

  /** Whether the need is met. Undefined if that is not known, or its controller is not in use. */
  #require(need: Need, about: () => ObjectEvidence[], isEnforced = false): boolean | undefined {
    const review = this.#reviewed.get(keyOf(need)) ?? this.#review(need);
    if (review?.isMet !== false) return review?.isMet;
    const { missing } = review;
    const id = faultId('rights', roleNameOf(need));
    for (const evidence of about()) {
      this.#lacks.push({ ...evidence, need, missing, isEnforced });
      const key = nameOf(evidence.subject);
      this.#faults.set(key, (this.#faults.get(key) ?? new Set()).add(id));
    }
    return false;
  }

  #review(need: Need): Review | undefined {
    const { inspection } = this;
    const { installation, accountReviews } = inspection.controllers;
    const account = installation.lastKnown?.accountOf(need.component);
    if (!account || !isInUse(this.kyverno[need.component])) return undefined;
    const answers = need.verbs.map((verb): Answer | undefined => accountReviews.allows(account, { ...need, verb }));
    const problem = answers.find((answer) => typeof answer === 'object');
    if (problem) inspection.skip(CHECK, problem);
    else if (answers.includes(undefined)) inspection.waitFor(CHECK);
    const missing = need.verbs.filter((_, index) => answers[index] === false);
    const review = {
      need,
      missing,
      isMet: missing.length === 0 && (answers.every((answer) => answer === true) || undefined),
    };
    this.#reviewed.set(keyOf(need), review);
    return review;
  }
}
