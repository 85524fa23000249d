import * as ops from '../api/operations.generated.js';
import { gather } from '../api/pages.js';
import type { Listing } from '../commands/listing.js';
import type { ReportFlags } from '../grammar/filters.js';
import { objectName, referenceName } from '../output/names.js';
import { count, word } from '../output/text.js';
import { age } from '../output/time.js';

export const staleReports: Listing<ops.CliStaleReportFragment, ReportFlags> = {
  plural: 'stale reports',
  namespaced: true,
  holdsOnlyFaults: true,
  needs: () => ['RESOURCE_HASH', 'RESULT'],
  namesOf: ({ report, subject }) => [{ name: report.name, kind: report.type.kind }, subject ?? {}],
  columns: [
    { title: 'NAMESPACE', cell: ({ report }) => report.namespace },
    { title: 'RESOURCE', cell: ({ subject }) => subject && referenceName(subject) },
    { title: 'REPORT', cell: ({ report }) => objectName(report), wide: true },
    { title: 'AGE', cell: ({ reportedAt }) => age(reportedAt) },
    { title: 'REASONS', cell: ({ reasons }) => reasons.map(word).join(',') },
    { title: 'WHY', cell: ({ explanation }) => explanation },
  ],
  async read(api, { flags, namespaces }, limit) {
    const variables = { filter: { namespaces, reasons: flags.reason }, scanIntervalSeconds: flags.scanInterval };
    let notes: string[] = [];
    const reports = await gather(async (page) => {
      const { staleReports: list } = await api.ask(ops.StaleReportsDocument, { ...variables, ...page });
      if (list) {
        const { examinedCount, renewingCount, problems } = list;
        const renewing = renewingCount > 0 ? ` Kyverno still has time to renew ${count(renewingCount, 'report')}.` : '';
        notes = [`Looked at ${count(examinedCount, 'report')}.${renewing}`, ...problems.map(({ message }) => message)];
      }
      return list;
    }, limit);
    return { ...reports, notes };
  },
};
