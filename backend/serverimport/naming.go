package serverimport

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	// packageWord matches a package, an image or a script, and no flag or variable.
	packageWord = lazyregexp.New(`^[@\w./~\\][\w@./\\:~-]*(==[\w.]+)?$`)
	versionEnd  = lazyregexp.New(`(@[^/]*|:[^/]*|==.*|\.(js|mjs|ts|py|exe))$`)
	mcpAffix    = lazyregexp.New(`^(mcp[-_])?(server[-_])?|([-_]mcp)?([-_]server)?$`)
)

// NameOf suggests a name for a server that came without one: its site's, its package's or its program's.
func NameOf(launch chat.Launch) string {
	if launch.URL != "" {
		return nameOfAddress(launch.URL)
	}
	word := launch.Command
	if process.HowToGet(word) != "" {
		word = cmp.Or(packageIn(launch.Args), word)
	}
	word = versionEnd().ReplaceAllString(strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), "@"), "")
	for _, part := range slices.Backward(strings.Split(word, "/")) {
		name := strings.Trim(notNameText().ReplaceAllString(mcpAffix().ReplaceAllString(part, ""), "-"), ".-")
		if !slices.Contains([]string{"", "mcp", "server", "index", "main", "dist", "build", "src"}, name) {
			return name
		}
	}
	return "server"
}

func packageIn(args []string) string {
	takesValue := []string{"-e", "--env", "-v", "--volume", "--mount", "--name", "--network", "--python", "--with", "--directory"}
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(takesValue, args[i-1])
		if !isValue && arg != "run" && packageWord().MatchString(arg) {
			return arg
		}
	}
	return ""
}

func nameOfAddress(text string) string {
	address, err := url.Parse(text)
	if err != nil {
		return "server"
	}
	host := strings.ToLower(address.Hostname())
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil || net.ParseIP(host) != nil {
		return "local"
	}
	name, _, _ := strings.Cut(path.Base(domain), ".")
	return name
}
