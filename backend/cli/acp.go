package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/acpserver"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) acpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "acp", Short: "Serve the built-in agent to an editor, over ACP on standard streams", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return p.withHost(func(h *host.Host) error { return acpserver.Run(command.Context(), h, p.version, os.Stdin, os.Stdout) })
		},
	}
}
