// Package ent is the client that Ent generates from ent/schema. It and the packages below it are the service's
// insides, and may change in any release: programs use gen and client.
package ent
