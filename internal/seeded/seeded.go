// Package seeded makes property tests draw the same cases in every run. Only tests import it.
package seeded

import "flag"

// Properties sets rapid's seed. Call it from TestMain; -rapid.seed still overrules it.
func Properties() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
