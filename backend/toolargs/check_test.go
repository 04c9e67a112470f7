package toolargs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/toolargs"
)

func TestCheckField(t *testing.T) {
	for _, c := range []struct{ schema, good, bad, fault string }{
		{`{"format":"email"}`, `"a+b@example.com"`, `"Ann <a@example.com>"`, "an email address"},
		{`{"anyOf":[{"format":"uri"},{"type":"null"}]}`, `"urn:x:y"`, `"example.com"`, "a whole address"},
		{`{"format":"date"}`, `"2028-02-29"`, `"2026-02-29"`, "a date as"},
		{`{"format":"date-time"}`, `"2026-03-31t14:30:00.5+02:00"`, `"2026-03-31"`, "with its zone"},
		{`{"format":"uuid"}`, `"123e4567-e89b-12d3-a456-426614174000"`, `"123"`, "a UUID"},
		{`{"format":"ipv4"}`, `"192.0.2.1"`, `"::1"`, "an IP address"},
		{`{"pattern":"^[A-Z]{3}$"}`, `"EUR"`, `"euro"`, "pattern, ^[A-Z]{3}$"},
		{`{"format":"unknown","pattern":"(?=unreadable)","maxLength":2}`, `"éé"`, `"abc"`, "at most 2 characters"},
		{`{"minItems":1}`, `[0]`, `[]`, "at least 1 item"},
		{`{"exclusiveMinimum":0}`, `0.1`, `0`, "more than 0"},
		{`{"maximum":5,"exclusiveMaximum":false}`, `5`, `6`, "at most 5"},
		{`{"multipleOf":0.1}`, `0.3`, `0.35`, "a multiple of 0.1"},
	} {
		require.NoError(t, toolargs.CheckField(c.schema, c.good), c.schema)
		require.ErrorContains(t, toolargs.CheckField(c.schema, c.bad), c.fault)
	}
}
