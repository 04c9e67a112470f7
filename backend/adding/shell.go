package adding

import (
	"errors"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/userpath"
)

var (
	errNotOneCommand = errors.New("it must be one command, with no pipe, redirection or substitution, since Dowser uses no shell")

	// bracketed matches a README's <YOUR_KEY>, which a shell would take for two redirections.
	bracketed = lazyregexp.New(`<[A-Za-z][\w .:/-]*\w>`)
	// otherContinuation is how cmd.exe and PowerShell continue a line.
	otherContinuation = lazyregexp.New(" [\\^`]\r?\n")
	// A backslash before a letter stays, as in a Windows path.
	bareEscape   = lazyregexp.New(`\\([^\pL\pN._@])`)
	quotedEscape = lazyregexp.New("\\\\([\"\\\\$`])")
)

// splitWords splits one command as a shell would, and runs nothing. $NAME becomes the reference ${NAME}.
func splitWords(line, home string) ([]string, error) {
	hide := strings.NewReplacer("<", "\uE000", ">", "\uE001", " ", "\uE002")
	restore := strings.NewReplacer("\uE000", "<", "\uE001", ">", "\uE002", " ")
	line = bracketed().ReplaceAllStringFunc(otherContinuation().ReplaceAllString(line, " "), hide.Replace)
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, errors.New("it has an unclosed quote or bracket") // The parser's message may quote a secret.
	}
	if len(file.Stmts) != 1 {
		return nil, errNotOneCommand
	}
	statement := file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || len(statement.Redirs) > 0 || statement.Background || statement.Negated {
		return nil, errNotOneCommand
	}
	var words []string
	add := func(prefix string, word *syntax.Word) {
		text, wordErr := "", error(nil)
		if word != nil {
			text, wordErr = textOf(word.Parts, bareEscape())
			if first, isBare := word.Parts[0].(*syntax.Lit); isBare && strings.HasPrefix(first.Value, "~") {
				text = userpath.Expand(text, home)
			}
		}
		if wordErr != nil {
			err = wordErr
		}
		words = append(words, prefix+restore.Replace(text))
	}
	for _, assignment := range call.Assigns {
		add(assignment.Name.Value+"=", assignment.Value)
	}
	for _, word := range call.Args {
		add("", word)
	}
	return words, err
}

func textOf(parts []syntax.WordPart, escape *regexp.Regexp) (string, error) {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(escape.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, err := textOf(part.Parts, quotedEscape())
			if err != nil {
				return "", err
			}
			text.WriteString(inner)
		case *syntax.ParamExp:
			if part.Short && part.Param != nil {
				text.WriteString("${" + part.Param.Value + "}")
			} else if err := syntax.NewPrinter().Print(&text, part); err != nil {
				return "", errNotOneCommand
			}
		default:
			return "", errNotOneCommand
		}
	}
	return text.String(), nil
}
