import type { Component } from '../../../engine/kyverno-config.js';
import { backgroundRulesOf } from '../../../engine/policy/background-rule.js';
import { mutates } from '../../../engine/policy/classic-rule.js';
import { deletesOnSchedule, type PolicyDefinition } from '../../../engine/policy/policy.js';
import { settingsOf } from '../../../engine/policy/settings.js';
import { at } from '../../../runtime/json.js';
import type { ControllerType } from '../../manager/loop.js';
import { aboutObject, aboutPolicy, type Evidence } from '../finding.js';
import type { Inspection } from '../inspection.js';

export const isScanned = ({ spec }: PolicyDefinition): boolean => settingsOf(spec).background;

export const isAdmitted = ({ exclusion, policyKind, spec }: PolicyDefinition): boolean =>
  exclusion !== 'ADMISSION_DISABLED' && !deletesOnSchedule(policyKind) && !settingsOf(spec).isForJson;

/** Whether the admission controller validates or mutates for it, which nothing else can. */
function judgesWrites(definition: PolicyDefinition): boolean {
  const { types, spec, policyKind, hasAdmissionPolicy } = definition;
  if (!isAdmitted(definition) || hasAdmissionPolicy) return false;
  if (types.some((type) => type !== 'GENERATE' && type !== 'MUTATE')) return true;
  if (policyKind.family !== 'classic') return types.includes('MUTATE') && !spec.targetMatchConstraints;
  return settingsOf(spec).rules.some((rule) => mutates(rule) && !at(rule, 'mutate', 'targets'));
}

/** A policy that enforces does its work without reports. One that audits has no other outcome. */
function onlyReports(definition: PolicyDefinition): boolean {
  const { rules, types, failureActions } = definition;
  const audits = types.includes('VALIDATE_AUDIT') || failureActions.some(({ enforces }) => !enforces);
  return rules.some(({ reported }) => reported) && (audits || (!isAdmitted(definition) && !types.includes('MUTATE')));
}

/** What has work for a controller that kygraph has not taken over. */
export function dependantsOf(
  { controllers, policies }: Inspection,
  component: Component,
  isTakenOver = (type: ControllerType) => controllers.writers.reconciles(type),
): Evidence[] {
  const { ttl, updateRequest } = controllers;
  const those = (needs: (definition: PolicyDefinition) => boolean): Evidence[] =>
    policies.filter(({ definition }) => needs(definition)).map(({ definition }) => aboutPolicy(definition));
  switch (component) {
    case 'admission-controller':
      return those(
        (definition) =>
          judgesWrites(definition) ||
          (!isTakenOver('TRIGGER') && backgroundRulesOf(definition).some(({ followsEvents }) => followsEvents)),
      );
    case 'background-controller': {
      if (isTakenOver('UPDATE_REQUEST')) return [];
      const requests: Evidence[] = updateRequest.liveCount > 0 ? [{ audiences: ['operators'] }] : [];
      return [...those((definition) => backgroundRulesOf(definition).length > 0), ...requests];
    }
    case 'cleanup-controller': {
      const labelled = isTakenOver('TTL') ? [] : [...ttl.registry.ordered.after()];
      return [...those(({ policyKind }) => deletesOnSchedule(policyKind)), ...labelled.map(aboutObject)];
    }
    case 'reports-controller':
      return those(onlyReports);
  }
}
