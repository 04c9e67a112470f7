package confine

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeatbeltProfile(t *testing.T) {
	const project = `/Users/me/a") (allow default) ("`
	p := &plan{folders: []string{project}, links: map[string]string{"/etc": "private/etc"}, rules: []rule{
		{project, writable}, {project + "/app/.git", guarded}, {project + "/data", hidden}, {"/usr", readable},
	}}
	args := seatbeltArgs(p)
	profile := args[len(args)-1]
	assert.True(t, strings.HasPrefix(profile, "(version 1)\n(deny default)\n"))
	assert.NotContains(t, profile, "allow default", "a path is only ever a parameter")
	assert.Equal(t, strings.Count(profile, "("), strings.Count(profile, ")"))
	assert.NotContains(t, profile, `"*:*"`)

	for i := 1; i < len(args)-2; i += 2 {
		name, path, _ := strings.Cut(args[i], "=")
		profile = strings.ReplaceAll(profile, `(param "`+name+`")`, strings.Replace(path, project, "PROJECT", 1))
	}
	assert.NotContains(t, profile, "(param")
	for _, pattern := range []string{
		`\(allow .*file-write\*.*\(subpath PROJECT\)\)`,
		`\(deny file-write\*.*\(subpath PROJECT/app/.git\)\)`,
		`\(deny file-read\* file-write\*.*\(subpath PROJECT/data\)\)`,
		`\(deny file-write-unlink \(literal PROJECT/app\)\)`,
	} {
		found := regexp.MustCompile(pattern).FindStringIndex(profile)
		require.NotNil(t, found, "%s, after the rules before it", pattern)
		profile = profile[found[1]:]
	}

	p.network = true
	args = seatbeltArgs(p)
	assert.Contains(t, args[len(args)-1], `(remote ip "*:*")`)
	assert.NotRegexp(t, `(?i)SecurityServer|securityd|windowserver|pasteboard|launchservices|appleevent|\(allow network\*`, args[len(args)-1])

	assert.Regexp(t, guardedPattern(), "/project/.VSCode")
	assert.NotRegexp(t, guardedPattern(), "/project/my.vscode")
}
