import { asRecord, at, type JsonRecord } from '../kube/json.js';
import { without, withValueAt } from './values/record.js';

export const POD_TEMPLATE_PATHS = {
  template: ['spec', 'template'],
  jobTemplate: ['spec', 'jobTemplate', 'spec', 'template'],
} as const;

const pathIn = (controller: JsonRecord): readonly string[] =>
  POD_TEMPLATE_PATHS[controller.kind === 'CronJob' ? 'jobTemplate' : 'template'];

/** A Pod controller as a CEL policy about Pods sees it: its own name, with its template's labels, annotations and spec. */
export function podView(controller: JsonRecord): JsonRecord {
  const template = asRecord(at(controller, ...pathIn(controller)));
  const metadata = {
    ...without(asRecord(controller.metadata), 'labels', 'annotations'),
    ...asRecord(template.metadata),
  };
  return { ...controller, metadata, spec: template.spec };
}

/** Puts a changed `podView` back into its controller. */
export function withPodView(controller: JsonRecord, view: JsonRecord): JsonRecord {
  const path = pathIn(controller);
  return [['spec'], ['metadata', 'labels'], ['metadata', 'annotations']].reduce(
    (result, field) => (at(view, ...field) ? withValueAt(result, [...path, ...field], at(view, ...field)) : result),
    controller,
  );
}
