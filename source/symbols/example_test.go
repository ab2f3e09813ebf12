package symbols_test

import (
	"fmt"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

func Example() {
	unit := symbols.Parse(source.NewFile("fs/put.c", []byte(`long ksys_put(int handle);

#ifdef CONFIG_PUT
SYSCALL_DEFINE1(put, int, handle)
{
	return ksys_put(handle);
}
#endif
`)))
	for _, d := range unit.Lookup("__x64_sys_put") {
		fmt.Println(d.Kind, d.Name, d.StartLine, d.EndLine, d.When)
	}
	fmt.Println(len(unit.Lookup("ksys_put")))
	// Output:
	// syscall sys_put 4 7 defined(CONFIG_PUT)
	// 0
}
