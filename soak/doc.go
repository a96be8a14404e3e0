// Package soak holds the tests that treat the built command badly: they kill
// it, fill its disk, cut its connections, damage its bytes and feed it input
// past its limits. They need Linux. docs/contributing/testing.md says how to run them.
package soak
