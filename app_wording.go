package main

import "github.com/dowser-app/dowser/backend/toolargs"

// ServerTitles maps the installed servers' names to what a person calls them.
func (s *Servers) ServerTitles() (map[string]string, error) { return s.host.Servers.Titles() }

// CheckForm returns what is wrong with a form's values, by field name. Both arguments are JSON objects.
func (s *Servers) CheckForm(properties, values string) map[string]string {
	return toolargs.CheckForm(properties, values)
}
