import type { GraphQLSchema } from 'graphql';
import { builder } from './builder.js';
import './scalars.js';
import './service.js';
import './control-loops.js';
import './global-context.js';
import './policies.js';
import './resource-hashes.js';
import './ttl.js';
import './policy-matches.js';
import './ttl-preview.js';
import './expiry-explanation.js';
import './update-requests.js';
import './request-plan.js';
import './request-summary.js';
import './bulk-runs.js';
import './stale-reports.js';

export const schema: GraphQLSchema = builder.toSchema();
