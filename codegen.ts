import type { CodegenConfig } from '@graphql-codegen/cli';
import { printSchema } from 'graphql';
import { schema } from './src/schema/schema.js';

const config: CodegenConfig = {
  schema: printSchema(schema),
  generates: {
    'schema.graphql': { plugins: ['schema-ast'] },
    'test/support/operations.generated.ts': {
      documents: ['examples/operations/*.graphql', 'test/support/operations.graphql'],
      plugins: ['typescript-operations', 'typed-document-node'],
      config: { useTypeImports: true, documentMode: 'string', scalars: { DateTime: 'string', JSON: 'unknown' } },
    },
  },
};

export default config;
