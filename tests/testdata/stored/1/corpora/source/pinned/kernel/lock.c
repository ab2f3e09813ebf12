/* Sample code written for kxray. */
#include <linux/toy.h>

void toy_lock(struct toy_file *file)
{
	toy_interrupts_off();
}
