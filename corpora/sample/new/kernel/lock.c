/* Sample code written for kxray. */
#include <linux/toy.h>

#ifdef CONFIG_TOY_SMP
void toy_lock(struct toy_file *file)
{
	toy_spin_on(file);
}
#else
void toy_lock(struct toy_file *file)
{
	toy_interrupts_off();
}
#endif
