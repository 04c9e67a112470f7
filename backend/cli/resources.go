package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

func (d *dialogue) listPrompts(ctx context.Context, _ string) error {
	prompts, gaps, err := d.host.Prompts.List(ctx, d.id)
	if err == nil && len(prompts)+len(gaps) == 0 {
		d.talk.Line(console.Plain, "No server of this chat has a prompt.")
	}
	for _, prompt := range prompts {
		usage := []string{"/" + prompt.Command}
		for _, argument := range prompt.Arguments {
			if argument.Required {
				usage = append(usage, argument.Name+"=...")
			} else {
				usage = append(usage, "["+argument.Name+"=...]")
			}
		}
		d.listed(strings.Join(usage, " "), prompt.Description)
	}
	d.sayGaps(gaps)
	return err
}

func (d *dialogue) listResources(ctx context.Context, _ string) error {
	resources, gaps, err := d.host.Prompts.Resources(ctx, d.id)
	if err == nil && len(resources)+len(gaps) == 0 {
		d.talk.Line(console.Plain, "No server of this chat has a resource.")
	}
	for _, resource := range resources {
		d.listed("/attach "+resource.Server+" "+resource.URI, strings.TrimSuffix(resource.Name+": "+resource.Description, ": "))
	}
	d.sayGaps(gaps)
	return err
}

func (d *dialogue) sayGaps(gaps []string) {
	for _, gap := range gaps {
		d.talk.Line(console.Yellow, console.OneLine(gap, len(gap)))
	}
}

func (d *dialogue) listed(command, about string) {
	d.talk.Line(console.Plain, "  "+console.OneLine(command, len(command)))
	if about != "" {
		d.talk.Line(console.Dim, "    "+console.OneLine(about, nameLimit))
	}
}

// attach reads a file's path, "SERVER URI", or the URI or name of one listed resource, for the next message.
func (d *dialogue) attach(ctx context.Context, what string) error {
	if isFile(what) {
		err := d.during(ctx, func(ctx context.Context) error { return d.attachFile(ctx, what) })
		if err == nil {
			d.talk.Linef(console.Green, "✓ Attached %s to your next message.", console.OneLine(strings.Trim(what, `"'`), remarkLimit))
		}
		return err
	}
	resource, err := d.findResource(ctx, what)
	if err != nil {
		return err
	}
	var parts []chat.Attachment
	if err := d.during(ctx, func(ctx context.Context) (err error) {
		parts, err = d.host.Prompts.Attach(ctx, d.id, resource.Server, resource.URI)
		return err
	}); err != nil {
		return err
	}
	if err := d.addAttachments(parts); err != nil {
		return err
	}
	d.talk.Linef(console.Green, "✓ Attached %s to your next message.", console.OneLine(resource.URI, remarkLimit))
	return nil
}

func (d *dialogue) findResource(ctx context.Context, what string) (chat.Resource, error) {
	if what == "" {
		return chat.Resource{}, errors.New("/attach takes a file, or a server and a URI; /resources lists them")
	}
	resources, gaps, err := d.host.Prompts.Resources(ctx, d.id)
	resources = slices.DeleteFunc(resources, func(resource chat.Resource) bool {
		return resource.URI != what && !strings.EqualFold(resource.Name, what)
	})
	if len(resources) == 1 {
		return resources[0], err
	}
	// A URI made from a server's template is in no list.
	if server, uri, _ := strings.Cut(what, " "); strings.Contains(uri, ":") {
		return chat.Resource{Server: server, URI: strings.TrimSpace(uri)}, err
	}
	d.sayGaps(gaps)
	return chat.Resource{}, cmp.Or(err, fmt.Errorf("%s match %.200q, and no file; give a file, or a server and a URI as /resources shows them", counted(len(resources), "resource"), what))
}
