package resp

import (
	"cmp"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/inred-go/inred"
	"github.com/inred-go/inred/internal/command"
	"github.com/inred-go/inred/internal/engine/keyspace"
)

var debugSpecs = []command.Spec{spec("debug", -2, adminFlags|command.AllKeys, (*client).debug)}

var debugHelp = command.Help("DEBUG",
	"LOG <text>", "    Log the text, at the debug level.",
	"OBJECT <key>", "    Show a value's encoding and its size in a snapshot.",
	"PROTOCOL <type>", "    Answer with a sample of a type of reply.",
	"RELOAD", "    Pass every value through its snapshot format.",
	"SET-ACTIVE-EXPIRE (0|1)", "    Pause or resume the collection of dead keys.",
	"SLEEP <seconds>", "    Hold every lock for a while.")

func (c *client) debug(call *command.Call) error {
	if !c.server.opts.Debug {
		return command.Error("ERR DEBUG command not allowed. Set Debug in the server's options.")
	}
	var err error
	switch word, args := strings.ToLower(call.Args[1]), call.Args[2:]; {
	case word == "help" && len(args) == 0:
		return debugHelp(call)
	case word == "log" && len(args) == 1:
		slog.Debug("resp: DEBUG LOG", "text", strings.Clone(args[0]))
	case word == "object" && len(args) == 1:
		return debugObject(call, args[0])
	case word == "protocol" && len(args) == 1:
		return debugProtocol(call, strings.ToLower(args[0]))
	case word == "reload":
		err = c.withAllKeys(reload)
	case word == "set-active-expire" && len(args) == 1:
		c.scope().Keyspace().PauseSweeps(args[0] == "0")
	case word == "sleep" && len(args) == 1:
		seconds, _ := strconv.ParseFloat(args[0], 64) // Redis too reads nonsense as zero
		err = c.withAllKeys(func(*inred.Tx) error {
			select {
			case <-time.After(time.Duration(seconds * float64(time.Second))):
			case <-c.server.life.Done():
			}
			return nil
		})
	default:
		err = unknownSubcommand(call.Args)
	}
	call.OK()
	return err
}

// withAllKeys is AtomicAll that also works inside EXEC, and at the memory bound.
func (c *client) withAllKeys(fn func(*inred.Tx) error) (err error) {
	batch, err := c.scope().BeginAll(keyspace.Read)
	if err != nil {
		return err
	}
	defer func() { err = batch.End(err) }()
	return fn(command.TxIn(batch))
}

// reload works key by key, so that a failure loses nothing.
func reload(tx *inred.Tx) error {
	keys, err := tx.Keys("*")
	for i := 0; err == nil && i < len(keys); i++ {
		var payload []byte
		if payload, err = tx.Dump(keys[i]); err == nil {
			err = tx.Restore(keys[i], payload, inred.RestoreArgs{Replace: true, Expiry: inred.Expiry{Keep: true}})
		}
	}
	return err
}

func debugObject(call *command.Call, key string) error {
	const framing = 11 // a DUMP payload's type, version and checksum
	encoding, err := call.Tx.ObjectEncoding(key)
	payload, dumpErr := call.Tx.Dump(key)
	call.Status(fmt.Sprintf("Value at:0x0 refcount:1 encoding:%s serializedlength:%d", encoding, len(payload)-framing))
	return cmp.Or(err, dumpErr)
}

func debugProtocol(call *command.Call, kind string) error {
	switch kind {
	case "string":
		call.Bulk("Hello World")
	case "integer":
		call.Int(12345)
	case "double":
		call.Double(3.141)
	case "bignum":
		call.BigNumber("1234567999999999999999999999999999999")
	case "null":
		call.Null()
	case "true", "false":
		call.Bool(kind == "true")
	case "verbatim":
		call.Verbatim("txt", "This is a verbatim\nstring")
	case "array", "set", "map":
		map[string]func(int){"array": call.Array, "set": call.Set, "map": call.Map}[kind](3)
		for i := range int64(3) {
			if call.Int(i); kind == "map" {
				call.Bool(i == 1)
			}
		}
	default:
		return command.Error("ERR Wrong protocol type name. Please use one of the following: string|integer|double|bignum|null|array|set|map|verbatim|true|false")
	}
	return nil
}
