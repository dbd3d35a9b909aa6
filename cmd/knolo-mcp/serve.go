package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/knolomcp/knolo-mcp/internal/base/fault"
	"github.com/knolomcp/knolo-mcp/internal/cli"
	"github.com/knolomcp/knolo-mcp/mcpserver"
)

// stopGrace is how long calls under way may take after a signal. It ends a
// server whose client has stopped reading.
const stopGrace = 10 * time.Second

func (a *app) serve(cmd *cobra.Command, _ []string) error {
	path, err := a.configPath()
	if err != nil {
		return err
	}
	if !filepath.IsAbs(path) && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		absolute, _ := filepath.Abs(path)
		return fault.New(fault.ImageInvalid, "to serve, the config's path must be absolute or start with ~/, "+
			"because clients start servers in any folder; use %s", absolute)
	}
	// Without this, a client that closes standard error would end the server at its next warning.
	signal.Ignore(syscall.SIGPIPE)
	log := newLog(cmd)
	defer log.flush()
	server, err := mcpserver.Open(path, mcpserver.Options{Log: log.print})
	if err != nil {
		return err
	}
	if cli.IsTerminal(os.Stdin) {
		log.print("the pins hold; waiting for an MCP client on standard input (Ctrl-C stops, --help lists commands)")
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	done := make(chan error, 2)
	defer context.AfterFunc(ctx, func() {
		stop() // a second signal ends the process at once
		time.Sleep(stopGrace)
		done <- errors.New("stopped with calls unanswered")
	})()
	go func() { done <- server.Serve(ctx, cmd.InOrStdin(), cmd.OutOrStdout()) }()
	return <-done
}
